from tests.harness.samples import odt
from tests.harness.views import asides_of, body_of, document_of, items, outline_of

STYLES = (
    '<style family="text" name="up"><text-properties text-position="33% 58%"/></style>'
    '<style family="text" name="level"><text-properties text-position="0% 100%"/></style>'
    '<style family="text" name="off"><text-properties display="none"/></style>'
    '<style family="paragraph" name="P1" parent-style-name="Quotations"/>'
)


def test_text_as_it_is_shown():
    body = (
        "<tracked-changes><p>deleted</p></tracked-changes><h>Tides</h>"
        '<p>10<span style-name="up">6</span><s c="2"/>1<span style-name="level">2</span> lan'
        '<span style-name="off">x</span><annotation><p>remark</p></annotation>tern'
        "<note><note-citation>4</note-citation><note-body><p>foot</p></note-body></note>"
        "<frame><text-box><p>box</p></text-box><desc>unseen</desc></frame> oil</p>"
        '<p style-name="P1">quoted</p>'
    )
    head = "<styles><master-page><header><p>Log</p></header></master-page></styles>"
    document = document_of(odt(body, styles=STYLES, files={"styles.xml": head}), "a.odt")
    assert body_of(document) == "Tides 10⁶ 12 lantern oil box quoted"
    assert asides_of(document, "marker", "note", "head") == [
        ("marker", "4", "4"),
        ("note", "4", "foot"),
        ("head", "", "Log"),
    ]
    assert outline_of(document) == [("heading", "Tides"), ("quote", "quoted")]


def test_a_formula_stays_in_its_sentence():
    half = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>1 over 2</annotation></math>"
    file = odt('<p>add <frame><object href="./F"/></frame> cup</p>', files={"F/content.xml": half})
    assert document_of(file, "a.odt").text == "add 1/2 cup\n"


def test_a_password_is_named():
    locked = {"META-INF/manifest.xml": "<manifest><entry><encryption-data/></entry></manifest>"}
    [skipped] = items(odt("", files=locked), "a.odt")
    assert skipped.reason.startswith("encrypted")


def test_a_flat_file():
    flat = (
        '<office:document xmlns:office="urn:o"><style:style style:family="text" style:name="up">'
        '<style:text-properties style:text-position="super 58%"/></style:style><office:body>'
        '<office:text><text:p>10<text:span text:style-name="up">6</text:span><text:s/>foxes'
        "</text:p></office:text></office:body></office:document>"
    )
    assert body_of(document_of(flat, "a.fodt")) == "10⁶ foxes"
