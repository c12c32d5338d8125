"""Mistakes in an address or in the `AWS_*` variables."""

import traceback

import pytest

from fuzzy_core.errors import InvalidInputError
from fuzzy_documents.bucket import BucketError, locate


def shown(caught):
    return "".join(traceback.format_exception(caught.value.with_traceback(None)))


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("AWS_ACCESS_KEY_ID", "hush\n", "AWS_ACCESS_KEY_ID must be"),
        ("AWS_SECRET_ACCESS_KEY", "hush ", "AWS_SECRET_ACCESS_KEY must be"),
        ("AWS_SESSION_TOKEN", "hush\r\n", "AWS_SESSION_TOKEN must be"),
        ("AWS_REGION", "us-east-1\n", "AWS_REGION must be"),
        ("AWS_ENDPOINT_URL", "{host}", "AWS_ENDPOINT_URL must be"),
        ("AWS_ENDPOINT_URL", "http://{host}\n", "AWS_ENDPOINT_URL must be"),
        ("AWS_ENDPOINT_URL", "http://me:hush@{host}", "AWS_ENDPOINT_URL must be"),
        ("AWS_CA_BUNDLE", "/dev/null", "No certificates"),
    ],
)
def test_a_bad_variable_is_an_error_that_does_not_show_it(
    s3, state, monkeypatch, name, value, complaint
):
    monkeypatch.setenv(name, value.format(host=s3.endpoint.removeprefix("http://")))
    with pytest.raises(BucketError, match=complaint) as caught:
        state.list()
    assert "hush" not in shown(caught)


def test_a_traceback_leaves_out_the_body_of_a_refusal(s3, state):
    s3.throttle(1)
    try:
        with pytest.raises(BucketError, match="SlowDown") as caught:
            state.list()
    finally:
        s3.throttle(0)
    assert "<Error>" not in shown(caught)


@pytest.mark.parametrize(
    "address", ["s3://me:hush@books/in", "s3://me:hush/x@books", "s3://b/a\tb"]
)
def test_a_bad_address_is_refused_without_its_keys(address):
    with pytest.raises(InvalidInputError, match="address") as caught:
        locate(address)
    assert "hush" not in shown(caught)
