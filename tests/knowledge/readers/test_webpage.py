from tests.support.files import lines_of, read

PAGE = """<html><head><title>Ports | Example</title><style>p {color: red}</style></head><body>
<nav><a href="/">Home</a></nav><script>track()</script>
<h1>Ports</h1><p>Cargo <i>rose</i>
by 4%.<sup><a href="#note">[1]</a></sup> Fees did not.</p><p style="display: none">Unseen.</p>
<h2>Berths</h2><div>Two are new.<ul><li>North quay</li></ul>One is closed.</div>
<ul><li><a href="/a">Share</a></li><li><a href="/b">Print</a></li></ul>
<footer>All rights reserved.</footer></body></html>"""


def test_a_page_gives_its_content_without_its_chrome(tmp_path):
    reading = read(tmp_path, "ports.html", PAGE)
    assert [
        (block.locator, block.heading, block.text) for block in reading.blocks if block.kind == "prose"
    ] == [
        ("Ports", "Ports", "Ports\nCargo rose by 4%. Fees did not."),
        ("Berths", "Ports > Berths", "Berths\nTwo are new.\nNorth quay\nOne is closed."),
    ]
    assert lines_of(reading, "other") == ["Ports | Example", "Share", "Print", "All rights reserved."]


def test_spanning_cells_keep_the_columns_in_line(tmp_path):
    page = (
        """<table><tr><th colspan=2>Place<th>Tonnes<tr><td rowspan=2>North<td>A<td>5<tr><td>B<td>7</table>"""
    )
    assert lines_of(read(tmp_path, "a.htm", page)) == ["Place\t\tTonnes", "North\tA\t5", "North\tB\t7"]


def test_a_table_that_lays_out_the_page_is_read_as_prose(tmp_path):
    page = "<table><tr><td><p>Cargo rose.</p><p>Fees fell.</p></td></tr></table>"
    assert lines_of(read(tmp_path, "a.html", page), "prose") == ["Cargo rose.", "Fees fell."]
