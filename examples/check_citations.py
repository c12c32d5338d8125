"""Checks a model's answer against the passages that it was given, with no server and no index.

Run it with `python examples/check_citations.py`.
"""

from fuzzy_client import check_answer

# What a retriever found, by the labels that the model was told to cite.
RETRIEVED = {
    "log": "I set it down here because I shall be asked: the harbour light was out before the "
    "storm reached the island. The air was then so clear that I could count the windows.",
    "survey": "The lantern is dry and its glass unbroken; we found no sign of damage by wind or "
    "sea. The reservoir holds oil for 14 hours.",
    "lease": "The Landlord shall keep the harbour light burning from sunset to sunrise.",
}
ANSWER = """
The keeper wrote that "the harbour light was out before the storm" [log]. Surveyors saw "no sign of
damage by wind or sea" [lease], and noted that "the reservoir holds oil for 40 hours" [survey].
The lease says that "the Tenant alone must answer for any wreck" [lease].
"""


def main() -> None:
    for check in check_answer(ANSWER, RETRIEVED):
        print(f"{check.verdict}: {' '.join(check.quote.split())}")
        if check.match and check.attribution in ("elsewhere", "unknown_source"):
            print(f"    wrongly cited: it is in [{check.match.source}]")
        for change in check.changes:
            print(f"    {change.kind}: {change.quote!r} where the source has {change.source!r}")
        for caution in check.cautions:
            print(f"    caution: {caution.text}")


if __name__ == "__main__":
    main()
