"""One request to an `http` target, and its reply as JSON, text or an assembled stream."""

import re
from http import HTTPStatus

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.formats.text import decode_reply
from baremo.net.client import Client
from baremo.net.request import build_request
from baremo.net.response import BadStatus, Response
from baremo.runtime.excerpt import excerpt
from baremo.targets.documents import as_text, parse
from baremo.targets.events import framing_in, framing_of
from baremo.targets.paths import ABSENT
from baremo.targets.replies import Reply
from baremo.targets.streams import StreamReader
from baremo.targets.templates import RequestTemplate, Values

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
        if (document := parse(text)) is not ABSENT:
            text = as_text(document)  # JSON's escapes would hide a secret from the masking
        self.said = "" if _WEB_PAGE.match(text) else excerpt(text)
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        hint = "put the final address in `url`" if 300 <= status < 400 else _HINTS.get(status)
        cause = f"the target answered HTTP {status}{phrase}" + (f" ({hint})" if hint else "")
        super().__init__(cause, response)
        self.transient = status in _TRANSIENT


class HttpCall:
    def __init__(self, config: HttpTargetConfig, client: Client) -> None:
        self._config = config
        self._template = RequestTemplate(config)
        self._client = client
        self._streams = StreamReader(config)

    async def send(self, values: Values, cookies: dict[str, str] | None) -> Reply | Missing:
        """`cookies` are those of one conversation, and gain what the reply sets."""
        request = self._template.request(values)
        if cookies:
            pairs = [request.headers.get("cookie"), *map("=".join, cookies.items())]
            request.headers["cookie"] = "; ".join(filter(None, pairs))
        method = self._template.method
        built = build_request(method, request.url, request.headers, request.params, request.body)
        async with self._client.stream(built) as stream:
            if not 200 <= stream.status < 300:
                raise ErrorStatus(await stream.read())
            if cookies is not None:
                cookies.update(stream.cookies)
            content_type = stream.headers.get("content-type", "").lower()
            if framing := self._config.stream or framing_of(stream.headers):
                return await self._streams.read(stream, framing)
            return self._whole((await stream.read()).content, content_type, stream.seconds)

    def _whole(self, content: bytes, content_type: str, seconds: float) -> Reply | Missing:
        charset = re.search(r'charset="?([\w-]+)', content_type)
        text = decode_reply(content, charset[1] if charset else None)
        if not text.strip():
            return Missing("the reply is empty")
        document = parse(text)
        if isinstance(document, dict | list | str):
            return Reply([document], seconds)
        if _WEB_PAGE.match(text):
            return Missing("the reply is a web page, perhaps a login; check `url`")
        if framing := framing_in(text):
            return Missing(f'the reply is a stream under another type; set stream = "{framing}"')
        if document is ABSENT and ("json" in content_type or text.lstrip().startswith('{"')):
            return Missing("the reply is not whole, valid JSON")
        return Reply([text], seconds)
