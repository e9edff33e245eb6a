"""An HTTP reply as JSON, text or an assembled stream, or as the fault that its status means."""

import re
from http import HTTPStatus
from typing import TYPE_CHECKING

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.formats.json_values import ABSENT, json_in
from baremo.formats.messages.content import text_of
from baremo.formats.text import decode_reply
from baremo.net.response import BadStatus, Response
from baremo.runtime.excerpt import excerpt
from baremo.targets.replies.events import framing_in, framing_of
from baremo.targets.replies.reader import Reply
from baremo.targets.replies.stream import StreamReader

if TYPE_CHECKING:
    from baremo.net.transport import Stream

# A gateway or a limit stood in the way. A 500 is the target's own failure, and is not retried.
_TRANSIENT = (408, 429, 502, 503, 504, 529)
_HINTS = {
    401: "check the credentials",
    403: "check the credentials",
    404: "check `url`",
    405: "check `method` and `url`",
    407: "check `proxy`",
    415: "check the Content-Type in `headers`",
    422: "check `body`",
}
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html|head|body)", re.IGNORECASE)


class ErrorStatus(BadStatus):
    """A status other than success. `said` is the reply's text, which only masked text may quote."""

    def __init__(self, response: Response) -> None:
        status, content = response.status, response.content
        text = decode_reply(content)
        if (document := json_in(text)) is not ABSENT:
            text = text_of(document)  # JSON's escapes would hide a secret from the masking
        self.said = "" if _WEB_PAGE.match(text) else excerpt(text)
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        hint = "put the final address in `url`" if 300 <= status < 400 else _HINTS.get(status)
        cause = f"the target answered HTTP {status}{phrase}" + (f" ({hint})" if hint else "")
        super().__init__(cause, response)
        self.transient = status in _TRANSIENT


class HttpReader:
    def __init__(self, config: HttpTargetConfig) -> None:
        self._framing = config.stream
        self._streams = StreamReader(config)

    async def read(self, stream: "Stream") -> Reply | Missing:
        """Raises ErrorStatus for any status but a success."""
        if not 200 <= stream.status < 300:
            raise ErrorStatus(await stream.read())
        if framing := self._framing or framing_of(stream.headers):
            return await self._streams.read(stream, framing)
        return _read_whole(await stream.read())


def _read_whole(response: Response) -> Reply | Missing:
    if isinstance(document := json_in(response.content), dict | list):
        return Reply([document], response.seconds)
    content_type = response.headers.get("content-type", "").lower()
    charset = re.search(r'charset="?([\w-]+)', content_type)
    text = decode_reply(response.content, charset[1] if charset else None)
    if not text.strip():
        return Missing("the reply is empty")
    document = json_in(text)
    if isinstance(document, dict | list | str):
        return Reply([document], response.seconds)
    if _WEB_PAGE.match(text):
        return Missing("the reply is a web page, perhaps a login; check `url`")
    if framing := framing_in(text):
        return Missing(f'the reply is a stream under another type; set stream = "{framing}"')
    if document is ABSENT and ("json" in content_type or text.lstrip().startswith('{"')):
        return Missing("the reply is not whole, valid JSON")
    return Reply([text], response.seconds)
