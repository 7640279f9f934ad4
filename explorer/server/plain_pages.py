"""The pages that need no kernel: the lesson index, the projector's page, login and errors."""

from collections.abc import Callable
from typing import Any

import segno
from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.base.handlers import JupyterHandler
from markupsafe import Markup
from tornado import web

from explorer.core.templating import render_template
from explorer.presentation import palette


def write_page(handler: web.RequestHandler, name: str, **variables: Any) -> None:
    """Write the template `server/<name>.html.j2` as the body of the handler's response."""
    handler.set_header("Cache-Control", "no-store")
    handler.write(
        render_template(
            f"server/{name}.html.j2",
            site_map=handler.settings["site_map"],
            is_dark=handler.get_query_argument("theme", "") == "dark",
            palette=palette,
            **variables,
        )
    )


class LessonIndexHandler(JupyterHandler):
    """Lists the lessons."""

    @web.authenticated
    def get(self) -> None:
        write_page(self, "lessons")


class ProjectorHandler(JupyterHandler):
    """Shows the class link with a large QR code."""

    def initialize(self, list_links: Callable[[], list[str]]) -> None:
        """Store a function that returns the class link and its alternatives."""
        self._list_links = list_links

    @web.authenticated
    def get(self) -> None:
        links = self._list_links()
        index_text = self.get_query_argument("address", "0")
        link = {str(index): each for index, each in enumerate(links)}.get(index_text, links[0])
        qr_code = segno.make_qr(link).svg_inline(omitsize=True, light="#fff", title="QR code")
        write_page(
            self,
            "projector",
            link=link,
            links=links,
            qr_code=Markup(qr_code),
            is_remote=bool(self.token),
        )


class LoginHandler(LoginFormHandler):
    """Jupyter's login, with a page that is written for students."""

    def _render(self, message: object = None) -> None:
        write_page(
            self,
            "login",
            next_url=self.get_argument("next", "/"),
            xsrf_token=self.xsrf_token.decode(),
            is_rejected=message is not None,
        )


class NotFoundHandler(JupyterHandler):
    """Answers any path that has no other route."""

    @web.authenticated
    def get(self) -> None:
        self.set_status(404)
        write_page(self, "not_found", path=self.request.path)
