import pytest

from fuzzy_client import Client, InvalidInputError


@pytest.mark.parametrize("local", [True, False])
def test_an_answer_that_is_read_after_closing_says_so(server, prose, local):
    with Client.local(prose) if local else Client(server.address) as opened:
        answers = [opened.search("red fox", 0), opened.search("red"), opened.rank_many(["fox"])]
        next(answers[0])
    for answer in answers:
        with pytest.raises(InvalidInputError, match="the client is closed"):
            list(answer)


@pytest.mark.parametrize("arguments", [{"threshold": "0.6"}, {"top": "3"}, {"source": ["a"]}])
def test_an_argument_of_the_wrong_type_is_invalid_input(arguments):
    with Client.from_texts(["fox"]) as local, pytest.raises(InvalidInputError):
        local.search("fox", **arguments)
