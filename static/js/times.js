// Writes each <time> in the reader's time zone. Pages then stay the same for everyone, and as time passes.

const language = document.documentElement.lang;
const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto" });
const clock = new Intl.DateTimeFormat(language, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const full = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");

const formats = {
  ago(moment, seconds) {
    if (seconds < 60) return relative.format(0, "second");
    if (seconds < 3600) return relative.format(-Math.floor(seconds / 60), "minute");
    if (seconds < 86400) return relative.format(-Math.floor(seconds / 3600), "hour");
    return day.format(moment);
  },
  clock: (moment) => (day.format(moment) === day.format() ? clock : full).format(moment),
  day: (moment) => day.format(moment),
  full: (moment) => full.format(moment),
  elapsed(_moment, seconds) {
    const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : "";
    return `${hours}${twoDigits((seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
  },
};

function writeTimes() {
  for (const element of document.querySelectorAll("time[data-show]")) {
    const moment = new Date(element.dateTime);
    const text = formats[element.dataset.show](moment, Math.max(0, (Date.now() - moment) / 1000));
    if (element.textContent !== text) element.textContent = text;
    element.title = full.format(moment);
  }
}

// A form that takes days tells the server where they begin and end.
for (const field of document.querySelectorAll("input[name=zone]")) field.value = full.resolvedOptions().timeZone;

writeTimes();
setInterval(writeTimes, 1000);
document.addEventListener("htmx:after:swap", writeTimes);
