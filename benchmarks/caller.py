"""Times calls to a server. Any release's Python can run this file: it needs only that client.

Each line of input is a task and its inputs, as JSON. Each line of output is their seconds.
"""

import json
import sys
import time

from fuzzy_client import Client

TASKS = {
    "`find`, 8 to 30 words": lambda client, phrase: client.find(phrase),
    "`find`, absent": lambda client, phrase: client.find(phrase),
    "`search` at 0.75": lambda client, phrase: client.search(phrase, 0.75),
    "`search` at 0.5": lambda client, phrase: client.search(phrase, 0.5),
    "`--top 10`": lambda client, phrase: client.search(phrase, top=10),
    "A batch at 0.75": lambda client, phrases: client.search_many(phrases, 0.75),
    "`verify`, a misquote": lambda client, quote: client.verify([quote]),
    "`verify`, an absent quote": lambda client, quote: client.verify([quote]),
    "`reuse` of 500 words": lambda client, text: client.reuse(text),
    "`locate`": lambda client, word: client.locate(word),
    "`locate --edits 1`": lambda client, word: client.locate(word, edits=1),
    "`rank`": lambda client, words: client.rank(words),
}


def main() -> None:
    with Client(sys.argv[1]) as client:
        for name, inputs in map(json.loads, sys.stdin):
            seconds = []
            for each in inputs:
                start = time.perf_counter()
                for _ in TASKS[name](client, each):
                    pass
                seconds.append(time.perf_counter() - start)
            print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    main()
