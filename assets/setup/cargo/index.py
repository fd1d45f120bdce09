"""The crates index as it was on a date, served to Cargo on loopback."""
import glob
import http.server
import json
import os
import re
import socketserver
import threading
import time
import urllib.error
import urllib.request


def upstream_of(cargo_home):
    """The index that Cargo itself went to. It names its cache after the host."""
    folders = glob.glob(os.path.join(cargo_home, 'registry/index/*'))
    if not folders:
        raise SystemExit('Cargo could not reach its registry')
    return 'https://' + os.path.basename(folders[0]).rsplit('-', 1)[0]


def numbers(version):
    return [int(part) for part in re.findall(r'\d+', version)[:3]]


class Index:
    def __init__(self, upstream, date, siblings):
        self.upstream, self.date, self.siblings = upstream.rstrip('/'), date, siblings
        self.fetched = {}
        self.pinned = set()
        self.with_yanked = False
        self.undated = False

    def fetch(self, path):
        for pause in (1, 5, None):
            try:
                with urllib.request.urlopen(self.upstream + path, timeout=60) as response:
                    return response.read().decode()
            except OSError as error:
                if isinstance(error, urllib.error.HTTPError) and error.code in (403, 404, 410):
                    return ''
                if pause is None:
                    raise
                time.sleep(pause)

    def text(self, path):
        if path not in self.fetched:
            self.fetched[path] = self.fetch(path)
        return self.fetched[path]

    def releases(self, path):
        return [json.loads(line) for line in self.text(path).splitlines() if line.strip()]

    def admits(self, release):
        published = release.get('pubtime') or ''
        sibling = self.siblings.get(release['name'])
        if sibling:
            # Only a release that cannot hold the change, for a third party that needs an older series.
            ours, theirs = numbers(sibling['version']), numbers(release['vers'])
            return theirs <= ours and published < sibling['date'] if published else theirs < ours
        self.undated = self.undated or not published
        return published <= self.date or (release['name'], release['vers']) in self.pinned

    def answer(self, path):
        if path == '/config.json':
            return json.dumps({'dl': json.loads(self.text(path))['dl']})
        admitted = [release for release in self.releases(path) if self.admits(release)]
        return ''.join(json.dumps(dict(release, yanked=False) if self.with_yanked else release) + '\n' for release in admitted)

    def serve(self):
        index = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                try:
                    body = index.answer(self.path).encode()
                    status = 200 if body else 404
                except (OSError, ValueError) as error:
                    body, status = ('%s: %s' % (index.upstream, error)).encode(), 502
                self.send_response(status)
                self.send_header('Content-Length', str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        class Server(socketserver.ThreadingMixIn, http.server.HTTPServer):
            daemon_threads = True
            request_queue_size = 256

        server = Server(('127.0.0.1', 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return 'sparse+http://127.0.0.1:%d/' % server.server_address[1]
