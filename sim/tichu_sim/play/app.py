"""The table's pages and requests. Only the table's own page may make them."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tichu_sim.errors import InputError
from tichu_sim.play.choices import Action
from tichu_sim.play.folder import SavedDeal
from tichu_sim.play.reviews import Reviews
from tichu_sim.play.screen import TEAMS
from tichu_sim.play.sitting import Sitting, Stale
from tichu_sim.play.standing import winner
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.reports.html import render
from tichu_sim.runs.schema import validate
from tichu_sim.text import printable
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.page import deal_page, page_with_table

HOSTS = ("127.0.0.1", "localhost")
MAX_REQUEST_BYTES = 2000

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
}


class _OwnPagesOnly:
    """The host is checked too, since another site can point a name of its own at this machine."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "")
        is_link = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        is_own = (
            host.partition(":")[0] in HOSTS
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (is_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin"))
        )
        app = self._app if is_own else _error(403, "Only the table's own page may ask this.")
        await app(scope, receive, send_with_headers)


def app_for(sitting: Sitting, reviews: Reviews) -> Starlette:
    page = page_with_table(__package__, ("play.html", "play.css", "play.js", "controls.js"), TEAMS)

    def finished(request: Request) -> SavedDeal:
        """The deal that the path names; or, of a game that is over, the last."""
        game, number = request.path_params["game"], request.path_params.get("deal")
        for deal in sitting.deals:
            is_meant = winner(deal) is not None if number is None else deal.number == number
            if deal.game == game and deal.record and is_meant:
                return deal
        raise HTTPException(404, "That has not been played to its end.")

    def replay(request: Request) -> Response:
        deal, is_twin = finished(request), "bot" in request.query_params
        if (record := deal.twin if is_twin else deal.record) is None:
            raise HTTPException(404, "No bot has played these cards yet.")
        title = f"Game {deal.game}, deal {deal.number}" + ", without you" * is_twin
        named = NamedDeal(title, record, (deal.bots[1] if is_twin else deal.names[0], *deal.bots))
        return HTMLResponse(deal_page(named, frames_of(named)))

    def review(request: Request) -> Response:
        try:
            report = reviews.report(finished(request).game, request.path_params.get("deal"))
        except InputError as failure:
            return HTMLResponse(render(__package__, "waiting.html", failure=failure), 500)
        if report is None:
            return HTMLResponse(render(__package__, "waiting.html", failure=None))
        return RedirectResponse(f"/{report}")

    def hint(action: Action) -> dict[str, Any]:
        return {"notes": [note.as_json() for note in sitting.hint(action)]}

    reports = StaticFiles(directory=reviews.path)
    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/screen", lambda _: JSONResponse(sitting.screen)),
        Route("/act", _answering(sitting.act), methods=["POST"]),
        Route("/check", _answering(sitting.check), methods=["POST"]),
        Route("/hint", _answering(hint), methods=["POST"]),
        Route("/replay/{game:int}/{deal:int}", replay),
        Route("/review/{game:int}", review),
        Route("/review/{game:int}/{deal:int}", review),
        Mount(f"/{reviews.path.name}", reports),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(_OwnPagesOnly)],
        exception_handlers=dict.fromkeys((HTTPException, InputError, OSError), _refusal),
    )


def _answering(function: Callable[[Action], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            raise HTTPException(415, "A request is JSON, sent as application/json.")
        body = b""
        async for part in request.stream():
            if len(body := body + part) > MAX_REQUEST_BYTES:
                raise HTTPException(413, f"A request has at most {MAX_REQUEST_BYTES} bytes.")
        try:
            given = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The request is not JSON: {error}.") from None
        action = validate(Action, given, "The request", base=None)
        return JSONResponse(await run_in_threadpool(function, action))

    return answer


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error(error.status_code, error.detail)
    if isinstance(error, OSError):
        return _error(500, f"The game cannot go on for now: {error}")
    return _error(409 if isinstance(error, Stale) else 400, str(error))


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": printable(message)}, status)
