from email.message import EmailMessage

from tests.support.files import lines_of, make_pdf, read


def message(body):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Ana <ana@example.com>", "报价 for March"
    mail.set_content(body)
    return mail


def test_the_body_is_read_once_and_quoted_mail_is_not_prose(tmp_path):
    mail = message("We accept the offer.\n\n> Will you accept it?\n")
    mail.add_alternative("<p>We accept the offer.</p>", subtype="html")
    reading = read(tmp_path, "a.eml", bytes(mail))
    assert lines_of(reading, "prose") == ["We accept the offer."]
    assert lines_of(reading, "other") == [
        "报价 for March",
        "From: Ana <ana@example.com>",
        "Will you accept it?",
    ]
    assert {block.heading for block in reading.blocks} == {"报价 for March"}


def test_the_html_is_read_when_the_plain_part_is_a_stub(tmp_path):
    mail = message("See HTML.")
    mail.add_alternative("<p>We accept the offer of 3 March.</p>", subtype="html")
    assert lines_of(read(tmp_path, "a.eml", bytes(mail)), "prose") == ["We accept the offer of 3 March."]


def test_attachments_are_read_or_named(tmp_path):
    mail = message("See attached.")
    mail.add_attachment(make_pdf("The price is fixed."), "application", "pdf", filename="terms.pdf")
    mail.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    mail.add_attachment(message("An earlier mail."))
    reading = read(tmp_path, "a.eml", bytes(mail))
    assert [(block.locator, block.page, block.text) for block in reading.blocks if block.kind == "prose"][
        1:
    ] == [
        ("terms.pdf, page 1", None, "The price is fixed."),
        ("message.eml, 报价 for March", None, "An earlier mail."),
    ]
    [warning] = reading.warnings
    assert "setup.exe was not read" in warning


def test_gbk_that_calls_itself_gb2312_is_read(tmp_path):
    content = "Content-Type: text/plain; charset=gb2312\n\n王喆同意了。".encode("gbk")
    assert lines_of(read(tmp_path, "a.eml", content)) == ["王喆同意了。"]


def test_a_mail_too_short_to_tell_is_read_in_the_encoding_that_it_names(tmp_path):
    content = "Content-Type: text/plain; charset=iso-8859-1\n\nWe pay £5.".encode("latin-1")
    assert lines_of(read(tmp_path, "a.eml", content)) == ["We pay £5."]


def test_an_unknown_character_set_does_not_lose_the_mail(tmp_path):
    content = "Content-Type: text/plain; charset=unknown-8bit\n\nWe accept."
    assert lines_of(read(tmp_path, "a.eml", content)) == ["We accept."]
