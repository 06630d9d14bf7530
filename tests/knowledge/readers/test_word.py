import io
import zipfile

import docx
from docx.oxml import parse_xml

from tests.support.files import lines_of, make_zip, read, saved

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def with_xml(inner):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {NAMESPACES}>{inner}</w:p>"))
    return saved(document)


def test_headings_give_the_path_and_the_locator(tmp_path):
    document = docx.Document()
    document.add_heading("Finances", 1)
    document.add_heading("Income", 2)
    document.add_paragraph("Income rose.")
    document.add_paragraph("New members", "List Bullet")
    document.add_heading("Risks", 1)
    document.add_paragraph().add_run("Currency").bold = True
    document.add_paragraph("The euro fell.")
    document.sections[0].header.paragraphs[0].text = "Confidential"
    blocks = read(tmp_path, "a.docx", saved(document)).blocks
    assert [(block.locator, block.heading, block.kind, block.text) for block in blocks] == [
        ("Income", "Finances > Income", "prose", "Finances\nIncome\nIncome rose.\nNew members"),
        ("Currency", "Risks > Currency", "prose", "Risks\nCurrency\nThe euro fell."),
        ("header", "", "other", "Confidential"),
    ]


def test_tracked_changes_are_read_as_accepted(tmp_path):
    inner = (
        f"<w:moveFrom>{run('Moved away. ')}</w:moveFrom>{run('The fee is ')}"
        f"<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run('twelve')}</w:ins>{run(' euros. ')}"
        f"<w:moveTo>{run('Moved here.')}</w:moveTo>"
    )
    assert lines_of(read(tmp_path, "a.docx", with_xml(inner))) == ["The fee is twelve euros. Moved here."]


def test_struck_out_text_is_kept_but_is_not_prose(tmp_path):
    document = docx.Document()
    document.add_paragraph().add_run("The fee is ten euros.").font.strike = True
    assert lines_of(read(tmp_path, "a.docx", saved(document)), "other") == ["The fee is ten euros."]


def test_a_text_box_is_read(tmp_path):
    inside = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
    box = f"<v:shape><v:textbox>{inside}</v:textbox></v:shape>"
    content = with_xml(f"{run('Outside it.')}<w:r><w:pict>{box}</w:pict></w:r>")
    assert lines_of(read(tmp_path, "a.docx", content)) == ["Outside it.", "In a box."]


def test_a_footnote_has_its_own_passage_and_leaves_no_mark(tmp_path):
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    with zipfile.ZipFile(io.BytesIO(with_xml(run("Costs fell.") + mark + run(" Sales rose.")))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    note = f'<w:footnote w:id="2"><w:p>{run("Before tax.")}</w:p></w:footnote>'
    parts["word/footnotes.xml"] = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    assert [(block.locator, block.text) for block in read(tmp_path, "a.docx", make_zip(parts)).blocks] == [
        ("paragraph 1", "Costs fell. Sales rose."),
        ("footnote 1", "Before tax."),
    ]


def test_a_comment_is_kept_but_is_not_the_documents_prose(tmp_path):
    document = docx.Document()
    document.add_comment(document.add_paragraph("Costs fell.").runs, "I doubt this.", initials="AS")
    reading = read(tmp_path, "a.docx", saved(document))
    assert [(block.locator, block.kind, block.text) for block in reading.blocks] == [
        ("paragraph 1", "prose", "Costs fell."),
        ("comment 1", "other", "I doubt this."),
    ]


def test_a_table_inside_a_table_is_read_and_typed(tmp_path):
    document = docx.Document()
    outer = document.add_table(2, 2)
    outer.cell(0, 0).text = "Results"
    inner = outer.cell(1, 1).add_table(3, 2)
    for row, values in zip(inner.rows, [("City", "Units"), ("Porto", "12"), ("Faro", "3")], strict=True):
        row.cells[0].text, row.cells[1].text = values
    reading = read(tmp_path, "a.docx", saved(document))
    assert lines_of(reading) == ["Results", "City\tUnits", "Porto\t12", "Faro\t3"]
    assert [table.row_count for table in reading.tables] == [2]
