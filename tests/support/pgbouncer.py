"""PgBouncer in transaction mode, on a free loopback port in front of the tests' server."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.postgres_server import PASSWORD, free_port

POOL_SIZE = 2

_SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = {pool_size}
server_round_robin = 1
query_wait_timeout = 20
log_connections = 0
log_disconnections = 0
log_stats = 0
"""


@contextmanager
def pgbouncer(server):
    """Gives a function that turns an address on the server into one through the pool."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    assert program, "PgBouncer is not installed"
    port = free_port()
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="sayan-pgbouncer-") as folder:
        settings = _SETTINGS.format(server_port=server.port, port=port, pool_size=POOL_SIZE)
        Path(folder, "settings").write_text(settings)
        Path(folder, "users").write_text(f'"sayan" "{PASSWORD}"\n')
        if user:
            for path in (folder, *Path(folder).iterdir()):
                shutil.chown(path, user)
        with subprocess.Popen(
            [program, "settings"], cwd=folder, user=user, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                assert any("process up" in line for line in process.stderr), "It did not start"
                yield lambda address: address.replace(f":{server.port}/", f":{port}/")
            finally:
                process.kill()
