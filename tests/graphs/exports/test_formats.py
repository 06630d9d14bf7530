import subprocess
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm
from lxml import etree, html
from markdown_it import MarkdownIt

from agfs.blobs import store_blob
from graphs.exports.formats import FORMATS
from graphs.models import Report, Section, Sentence
from knowledge.models import Document
from tenants.refusal import Refusal
from tests.graphs.exports.conftest import WORDS
from tests.graphs.reports.stored import store_claim, store_node, store_report, store_source, store_task
from tests.support.browser import browser_page
from tests.support.servers import require, require_chinese_font

FILES = [name for name, form in FORMATS.items() if form.needs_report and name != "bundle"]
HOSTILE = [
    "=1+1",
    "{=SUM(A1)}",
    "<r><t>x</t></r>",
    '"><script>x</script> </w:t> #read("a") $x$ [a](b) {0} &amp; https://example.com',
]


def text_of(content, format):
    if format == "pdf":
        with pypdfium2.PdfDocument(content) as pages:
            text = " ".join(page.get_textpage().get_text_range() for page in pages)
    elif FORMATS[format].binary:
        with ZipFile(BytesIO(content)) as parts:
            names = [name for name in parts.namelist() if name.endswith(".xml")]
            text = "".join("".join(etree.fromstring(parts.read(name)).itertext()) for name in names)
    elif format == "txt":
        text = content.decode()
    else:
        page = MarkdownIt().render(content.decode()) if format == "md" else content.decode()
        text = html.fromstring(page).text_content()
    return "".join(text.split())


def says(content, format, *phrases):
    text = text_of(content, format)
    return [phrase for phrase in phrases if "".join(phrase.split()) in text] == list(phrases)


def test_libreoffice_opens_the_office_files_and_shows_their_words(written, export, tmp_path):
    report = written("zh")
    files = [tmp_path / f"{format}.{format}" for format in ("docx", "pptx", "xlsx")]
    for file in files:
        file.write_bytes(export(report, file.stem))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [require("soffice"), profile, "--headless", "--convert-to", "pdf", *files]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    for file in files:
        assert says(file.with_suffix(".pdf").read_bytes(), "pdf", *WORDS["zh"], "-300"), file.name


def test_a_citation_in_the_html_file_opens_its_own_evidence(written, export, tmp_path):
    (file := tmp_path / "report.html").write_bytes(export(written(), "html"))
    with browser_page(java_script_enabled=False) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        assert page.locator("aside:visible").count() == 0
        page.locator("main .marker").nth(0).click()
        assert page.locator("aside:visible blockquote").inner_text() == "Before. Steel is late. After."
        page.keyboard.press("Escape")
        page.locator("main .marker").nth(2).click()
        assert page.locator("aside:visible pre").inner_text() == "SELECT 2"
    assert requests == [file.as_uri()]


@pytest.mark.parametrize("format", FILES)
def test_additions_to_the_report_reach_every_format(written, export, format):
    report = written("zh", status="dispatched")
    basis = Section.objects.create(report=report, position=9, kind=Section.Kind.BASIS, title="编写前提")
    Sentence.objects.create(section=basis, position=0, paragraph=0, text="按人民币计。", flag="assumed")
    Sentence.objects.filter(text=WORDS["zh"][2]).update(flag="disputed", note="另有说法")
    Sentence.objects.filter(section=basis).update(edit="reworded", editor="ann@example.com")
    Document.objects.filter(name="notes.md").update(name="https://example.com/a?b=1&c=2")

    content = export(report, format)

    expected = ["草稿：本版本尚未获得批准。", "假设：按人民币计。", "资料说法不一：另有说法", "第 1-2 行"]
    expected += ["https://example.com/a?b=1&c=2", "由 ann@example.com 修改", *WORDS["zh"]]
    assert says(content, format, *expected)
    assert content == export(report, format)


@pytest.mark.parametrize("text", HOSTILE)
def test_words_from_sources_stay_words(written, export, text):
    report = written(text=f"{text}\x1b" if "script" in text else text)
    for format in FILES:
        content = export(report, format)
        assert says(content, format, text), format
        assert not says(content, format, "Draft")
        if format == "html":
            assert html.fromstring(content).xpath("//script | //a | //r") == []
        elif format in ("docx", "pptx", "xlsx"):
            assert_inert(content)


def assert_inert(content):
    with ZipFile(BytesIO(content)) as parts:
        for name in parts.namelist():
            if name.endswith(".xlsx"):
                assert_inert(parts.read(name))
            assert b'TargetMode="External"' not in parts.read(name)
            assert not (name.startswith("xl/worksheets") and b"</f>" in parts.read(name))


def test_a_workbook_has_typed_results_their_queries_and_the_evidence(written, export):
    book = openpyxl.load_workbook(BytesIO(export(written(), "xlsx")))

    assert book.sheetnames == ["Report", "Claims and evidence", "Queries", "Result 1", "Result 2"]
    assert [row[:5] for row in book["Result 1"].values][3:5] == [
        (datetime.fromisoformat("2025-01-31"), 1200, 0.25, True, "007"),
        (datetime.fromisoformat("2025-02-28"), None, 0.75, False, "12345678901234567"),
    ]
    assert list(book["Queries"].values)[1] == ("Result 1", "Revenue was 1,200.", "a.csv", "SELECT 1")
    quoted = (1, "Steel is late.", "Verified", "notes.md", "page 1", "Steel is late.")
    assert list(book["Claims and evidence"].values)[1][:6] == quoted


def test_a_deck_has_a_summary_a_native_chart_and_sources_in_its_notes(written, export):
    slides = list(pptx.Presentation(BytesIO(export(written(), "pptx"))).slides)

    titles = ["The port", "Summary", "Costs", "Costs", "Later", "References"]
    assert [slide.shapes.title.text for slide in slides] == titles
    assert "[1] notes.md, page 1: “Steel is late.”" in slides[2].notes_slide.notes_text_frame.text
    [chart] = [shape.chart for shape in slides[3].shapes if getattr(shape, "has_chart", False)]
    assert (list(chart.plots[0].categories), chart.series[0].values) == (["Cranes", "B"], (1200, -300))


def test_a_long_section_goes_on_over_slides_and_loses_no_word(scoped, export):
    task = store_task()
    node, notes = store_node(task, "a"), store_source(task, "notes.md")
    texts = [*(f"Point {n}." for n in range(11)), "word " * 900]
    report = store_report(task, {"All": [[store_claim(node, text, notes) for text in texts]]})

    slides = list(pptx.Presentation(BytesIO(export(report, "pptx"))).slides)[1:-1]

    frames = [slide.placeholders[1].text_frame for slide in slides]
    assert max(len(frame.paragraphs) for frame in frames) <= 5
    assert max(len(frame.text) for frame in frames) < 1000
    assert sum(frame.text.count("word") + frame.text.count("Point") for frame in frames) == 911


def company_template():
    template = docx.Document()
    template.styles["Heading 1"].font.name = "Georgia"
    template.styles["List Bullet"].delete()
    template.add_paragraph("Describe the customer here.")
    template.sections[0].left_margin = Cm(4)
    header = template.sections[0].header
    header.paragraphs[0].text = "Frostwick Systems"
    field = f'<w:fldSimple {nsdecls("w")} w:instr="INCLUDETEXT other.docx"/>'
    header.add_paragraph()._p.append(parse_xml(field))
    header.part.relate_to("other.png", RELATION.IMAGE, is_external=True)
    template.add_section()
    template.save(file := BytesIO())
    return file


@pytest.mark.parametrize("sound", [True, False])
def test_a_word_document_takes_the_styles_and_letterhead_of_the_template(written, export, sound):
    report = written()
    version = store_source(report.task, "Company.DOCX")
    version.digest = store_blob(company_template() if sound else BytesIO(b"no zip")).digest
    version.save()
    report.task.sources.filter(version=version).update(use="template")

    content = export(report, "docx")

    document = docx.Document(BytesIO(content))
    styles = {paragraph.text.split("\xa0")[0]: paragraph.style.name for paragraph in document.paragraphs}
    assert [styles[text] for text in WORDS["en"][:3]] == ["Title", "Heading 1", "List Bullet"]
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["Cranes", "1,200"]
    assert (document.styles["Heading 1"].font.name == "Georgia") is sound
    assert (document.sections[0].header.paragraphs[0].text == "Frostwick Systems") is sound
    assert "INCLUDETEXT" not in document.sections[0].header._element.xml
    assert not says(content, "docx", "Describe the customer")
    assert_inert(content)


def test_a_draft_says_so_on_the_even_pages_of_a_template_too(written, export):
    report, template = written(status="dispatched"), docx.Document()
    template.settings.odd_and_even_pages_header_footer = True
    template.sections[0].even_page_header.paragraphs[0].text = "Frostwick Systems"
    template.save(stream := BytesIO())
    version = store_source(report.task, "company.docx")
    version.digest = store_blob(BytesIO(stream.getvalue())).digest
    version.save()
    report.task.sources.filter(version=version).update(use="template")

    header = docx.Document(BytesIO(export(report, "docx"))).sections[0].even_page_header
    assert [line.text[:6] for line in header.paragraphs] == ["Frostw", "Draft:"]


def test_a_pdf_is_refused_until_a_font_has_its_characters(written, export, settings, tmp_path):
    settings.FLOWNEX_SYSTEM_FONTS = False
    report = written("zh")
    with pytest.raises(Refusal, match=r"No font on the server has “.+”.*FLOWNEX_FONT_FOLDER"):
        export(report, "pdf")

    (tmp_path / "chinese.ttc").symlink_to(require_chinese_font())
    settings.FLOWNEX_FONT_FOLDER = str(tmp_path)

    assert says(export(report, "pdf"), "pdf", *WORDS["zh"])


def test_one_character_that_no_font_has_is_named_with_its_place(written, export):
    with pytest.raises(Refusal, match=r"has “\u0378” \(U\+0378\).* in “Steel \u0378 is late”"):
        export(written(text="Steel \u0378 is late"), "pdf")


def test_any_version_is_exported_and_one_that_was_never_passed_is_a_draft(written, export):
    report = written()
    Report.objects.create(task=report.task, version=2, title="The new port")

    assert export(report, "txt", version=1).startswith(b"The port\nDraft: ")
    assert export(report, "txt").startswith(b"The new port\nMade by")
    with pytest.raises(Refusal, match=r"no version 3\. Its latest is version 2"):
        export(report, "txt", version=3)
