"""Reading replies, asking again, and fitting a prompt to the window."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.failures import BadReply
from agents.llm.fitting import CUT, fit, tokens_in
from agents.llm.replies import Unusable, read_reply
from agents.protocol import Notes
from tests.support.asking import GOOD, Unrecorded, ask, in_turn
from tests.support.model_server import Text
from tests.support.providers import request_tokens


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{GOOD}\n```",
        f"Here it is: {GOOD} Hope that helps!",
        f'<think>maybe {{"risks": ["early"]}}</think>{GOOD}',
        f"so I will answer</think>\n{GOOD}",
        f"<think>{GOOD}</think>",
        "{'risks': ['late',], 'conclusions': null}",
        '{"risks": ["la\\u0000te"]}',
    ],
)
def test_untidy_replies_are_read(text):
    assert read_reply(text, Notes).risks == ("late",)


@pytest.mark.parametrize(
    "text", [r"\(x\) is 5\%", r"$5 \times 10^3$", r"\frac{\beta}{\rho} \neq \text{\theta}", r"\(a \times b\)"]
)
def test_a_latex_backslash_is_kept_whether_or_not_it_was_escaped(text):
    for reply in (f'{{"risks": ["{text}"]}}', json.dumps({"risks": [text]})):
        assert read_reply(reply, Notes).risks == (text,)


def test_a_tab_or_a_line_break_is_not_taken_for_latex():
    text = "a\tone\r\nequal\nto"
    assert read_reply(json.dumps({"risks": [text]}), Notes).risks == (text,)


@pytest.mark.parametrize("text", ["", "   ", "I cannot help.", '{"other": 1}', '{"risks": 3}'])
def test_an_empty_or_foreign_reply_is_not_an_answer(text):
    with pytest.raises(Unusable):
        read_reply(text, Notes)


def test_a_cut_off_reply_is_asked_for_again_and_never_repaired(server):
    in_turn(server, Text('{"risks": ["price fell to 11', "length"), Text(GOOD))
    assert ask()[0].risks == ("late",)
    assert "cut off" in server.requests[1].body["messages"][-1]["content"]


def test_a_model_that_repeats_itself_to_the_cap_is_not_asked_again(server):
    in_turn(server, Text('{"risks": ["' + "the same few words, " * 400, "length"))
    with pytest.raises(BadReply, match="repeated itself"):
        ask()
    assert len(server.requests) == 1


def test_asking_again_is_bounded(server):
    in_turn(server, Text("no"))
    with pytest.raises(BadReply, match="3 tries"):
        ask()
    assert len(server.requests) == 3


def test_json_that_stops_short_is_refused_wherever_it_stops():
    whole = '{"risks": ["price {fell} to 11.5", "a \\"b\\" c"], "conclusions": ["x"]}'
    for end in range(len(whole)):
        with pytest.raises(Unusable):
            read_reply(f"```json\n{whole[:end]}", Notes)
    assert read_reply(whole, Notes).conclusions == ("x",)


@pytest.mark.parametrize("thoughts", ["", "<think>Hmm.</think>"])
def test_a_tag_that_a_reply_only_quotes_is_kept(thoughts):
    assert read_reply(thoughts + '{"risks": ["a </think> b"]}', Notes).risks == ("a </think> b",)


def test_reasoning_is_neither_stored_nor_sent_back(server):
    class Keeping(Unrecorded):
        def step(self, call, run):
            self.entries.append(super().step(call, run))
            return self.entries[-1]

    in_turn(server, Text("<think>private musing</think>no"), Text(f"<think>private musing</think>{GOOD}"))
    ask(journal=(journal := Keeping()))
    assert [stored["text"] for stored in journal.entries] == ["no", GOOD]
    assert "musing" not in str(server.requests[1].body)


@pytest.mark.parametrize("word", ["harbour ", "港口起重机", "2024,1750.25;"])
def test_no_request_outgrows_the_window_whatever_it_is_made_of(server, word):
    in_turn(server, Text(word * 300), Text(GOOD))
    brief = {"goal": word * 4_000, "notes": [{"risks": [word * 20] * 9}] * 200, "language": "English"}
    _, shown = ask([{"rows": [[word * 9] * 30] * 60}, word], brief=brief, window=4_000)
    assert (shown, len(server.requests)) == (1, 2)
    for request in server.requests:
        assert request_tokens(request.body) <= 4_000
        assert request.brief["language"] == "English" and request.brief["goal"].endswith(CUT)


def test_a_chunk_follows_the_window_unless_it_is_set(server):
    in_turn(server, Text(GOOD))
    material = ["word " * 60] * 500
    small, large = (ask(material, window=window)[1] for window in (8_000, 32_000))
    assert 40 < small < large / 4
    assert ask(material, chunk_tokens=1_050)[1] == 10
    assert ask(material, window=8_000, chunk_tokens=30_000)[1] == small


@given(st.dictionaries(st.sampled_from("abc"), st.text() | st.lists(st.text())), st.integers(400, 900))
def test_fitting_keeps_every_field_and_touches_nothing_that_fits(fields, tokens):
    swollen = {name: value * 40 for name, value in fields.items()}
    fitted = fit(swollen, tokens)
    assert fitted.keys() == swollen.keys() and tokens_in(fitted) <= tokens
    assert fit(swollen, tokens_in(swollen) + 9) == swollen


def test_a_figure_is_never_cut_in_two():
    kept = fit({"text": "paid 1,234,567.89 " * 900}, 500)["text"].removesuffix(CUT)
    assert {"paid", "1,234,567.89"} >= set(kept.split()[:-1]) and not kept[-1].isdigit()
