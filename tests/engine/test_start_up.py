import subprocess
import sys


def test_no_query_waits_for_a_kernel_after_the_warm_up():
    program = """
from numba.core import event
from fuzzy_client import Client
from fuzzy_engine.shard import warm_up

warm_up()
text = "the red fox ran " * 30
with Client.from_texts([text]) as client, event.install_recorder("numba:compiler_lock") as waits:
    assert list(client.search(text, context=1)) and list(client.search("red fox", top=1))
    assert list(client.locate("fix", edits=1)) and client.rank("fox")
assert not waits.buffer
"""
    subprocess.run([sys.executable, "-c", program], check=True)
