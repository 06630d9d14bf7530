// The look of a PDF. `pdf.py` hands in the report.
#let report = json(bytes(sys.inputs.report))
#let (muted, accent, warning) = (rgb("5b6475"), rgb("24478f"), rgb("9a5200"))
#let chinese = report.language == "zh"

#set document(title: report.title, date: datetime(..report.date))
#set text(
  font: report.fonts.enumerate().map(((n, name)) => if chinese and n < 4 { (name: name, covers: "latin-in-cjk") } else { name }),
  size: 10.5pt,
  lang: report.language,
  fill: rgb("1d2433"),
)
#set par(leading: if chinese { 0.85em } else { 0.7em }, spacing: 1.15em)
#set page(
  paper: "a4",
  margin: 2.3cm,
  header: text(9pt, warning, weight: "bold", report.draft),
  footer: context align(right, text(9pt, muted, counter(page).display())),
)
#show heading: set text(14pt, accent)
#show heading: set block(above: 1.6em, below: 0.9em)

// A word wider than its column, such as a hash, may break anywhere.
#let breakable(words) = words.replace(regex("[!-~]{30,}"), long => long.text.clusters().join("\u{200b}"))

#let run((style, words, number)) = {
  if style == "plain" { breakable(words) }
  else if style == "strong" { strong(breakable(words)) }
  else if style == "aside" { text(0.92em, muted, breakable(words)) }
  else if style == "link" { link(words, text(accent, breakable(words))) }
  else { sym.wj + link(label("r" + str(number)), text(accent, super(typographic: false, size: 0.7em, words))) }
}

#let line(it) = {
  let words = it.runs.map(run).join()
  if it.number > 0 {
    set text(9pt)
    [#block(spacing: 0.8em, grid(columns: (3em, 1fr), "[" + str(it.number) + "]", words))#label("r" + str(it.number))]
  } else if it.depth > 0 {
    block(spacing: 1em, list(marker: ("•", "–").at(it.depth - 1), indent: (it.depth - 1) * 1.2em, words))
  } else { par(words) }
}

#let rows(it) = {
  set text(9pt)
  block(sticky: true, above: 1.8em, text(muted, it.caption))
  table(
    columns: it.shares.map(share => share * 1fr),
    align: it.numeric.map(number => if number { right } else { left }),
    stroke: (x: none, y: 0.5pt + rgb("dde1e8")),
    fill: (_, row) => if row == 0 { rgb("e9effb") },
    table.header(..it.head.map(name => strong(breakable(name)))),
    ..it.cells.map(breakable),
  )
}

#let chart(it) = layout(room => {
  let picture = image.with(bytes(it.svg), format: "svg", alt: it.caption)
  let tall = measure(picture(width: room.width)).height > 22cm
  if tall { picture(height: 22cm) } else { picture(width: room.width) }
})

#block(below: 1.4em, text(23pt, weight: "bold", breakable(report.title)))
#for note in report.notes { block(spacing: 0.7em, text(9pt, muted, note)) }
#v(0.6em)

#for chapter in report.chapters {
  if chapter.title != "" { heading(breakable(chapter.title)) }
  for (n, it) in chapter.blocks.enumerate() {
    let drawn = (line: line, table: rows, chart: chart).at(it.kind)(it)
    let next = chapter.blocks.at(n + 1, default: it)
    let leads = it.kind == "line" and (next.kind == "chart" or next.at("depth", default: 0) > calc.max(it.depth, 1))
    if leads { block(sticky: true, drawn) } else { drawn }
  }
}
