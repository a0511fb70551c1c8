import subprocess
import sys

PROGRAM = """
import asyncio, resource, sys
from session_messaging import Embedded, Refusal
from session_messaging.hosts.dsh.wire import decode
from session_messaging.config.patch_files import parse_patches

async def main():
    async with Embedded(lambda turn: asyncio.sleep(0), sys.argv[1]) as app:
        session = await app.open("A")
        await app.call(session, "session_list")
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))
        doubled, deep = ["x"], []
        for _ in range(60):
            doubled = [doubled, doubled]
        for _ in range(100_000):
            deep = [deep]
        for query in (doubled, deep, "x" * 20_000_000):
            try:
                await app.call(session, "session_list", query=query)
            except Refusal as refusal:
                print(refusal.code)

asyncio.run(main())
bomb = "- a0: &a0 [x, x]\\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\\n" for n in range(99))
for data in (bomb.encode(), b"[" * 200_000, b"- " * 100_000, b"[" + b"1," * 100_000 + b"]"):
    try:
        parse_patches(data, "patch.yml")
    except Refusal as refusal:
        print(refusal.code)
print(decode(b"[" * 5_000_000))
"""


def test_oversized_nested_and_self_multiplying_input_is_refused_under_a_memory_cap(tmp_path):
    run = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True)
    assert run.stdout.split() == ["bad_arguments"] * 3 + ["invalid_config"] * 4 + ["None"], run.stderr
