import pytest

from tests.harness.browser import chromium


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def tab(browser):
    with browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(120_000)  # a first request may have kernels to compile
        yield context.new_page()


@pytest.fixture
def page(tab, caplog):
    """The one tab, without cookies. A fault of a script, or of a server in this process, fails."""
    faults = []
    listeners = {
        "pageerror": lambda fault: faults.append(fault),
        "dialog": lambda dialog: (faults.append(dialog), dialog.dismiss()),
        "console": lambda note: "Security Policy" in note.text and faults.append(note),
    }
    tab.context.clear_cookies()
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
    assert not [each for each in caplog.get_records("call") if each.levelname == "ERROR"]
