import unittest

from microweb import App, Response


def app_with(handler):
    app = App()
    app.route("GET", "/things/<name>")(handler)
    return app


class AppTest(unittest.TestCase):
    def test_passes_the_parts_of_the_path(self):
        app = app_with(lambda request: Response(200, request.params))
        self.assertEqual(app.handle("GET", "/things/cup").body, {"name": "cup"})

    def test_another_method_is_not_found(self):
        self.assertEqual(app_with(None).handle("PUT", "/things/cup").status, 404)

    def test_finds_a_header_in_any_case(self):
        app = app_with(lambda request: Response(200, [request.header("ACCEPT"), request.header("Range")]))
        self.assertEqual(app.handle("GET", "/things/cup", None, {"Accept": "text/csv"}).body, ["text/csv", None])

    def test_a_response_may_have_headers(self):
        self.assertEqual(Response(200, None, {"Vary": "Accept"}).headers, {"Vary": "Accept"})
