"""A lower bound: the same requests over plain sockets, with nothing checked, masked or stored."""

import asyncio
import json
import re
import sys
from pathlib import Path
from typing import Any


async def main(port: int, concurrency: int, repeats: int) -> None:
    queue = iter(json.loads(Path("cases.json").read_bytes()) * repeats)

    async def work() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)

        async def post(path: bytes, document: object) -> Any:
            body = json.dumps(document).encode()
            head = b"POST %s HTTP/1.1\r\nHost: mock\r\nContent-Length: %d\r\n\r\n"
            writer.write(head % (path, len(body)) + body)
            (length,) = re.findall(rb"Content-Length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            return json.loads(await reader.readexactly(int(length)))

        for case in queue:
            answer = (await post(b"/ask", {"question": case["input"]}))["answer"]
            prompt = {"role": "user", "content": f"{case['input']}\n{case['expected']}\n{answer}"}
            await post(b"/v1/chat/completions", {"model": "rubric", "messages": [prompt]})
        writer.close()

    await asyncio.gather(*(work() for _ in range(concurrency)))


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
