"""Lets a worker go on in a fork of a process that has the real TensorFlow imported already.

The import takes most of a test's time. When a worker reaches it, it hands its pipes to the server,
which runs the job from the start; the worker then only passes on how that ended. A worker with
another interpreter, other variables for TensorFlow or other mounts finds no server, and imports it.
"""

import array
import hashlib
import json
import os
import re
import runpy
import select
import signal
import socket
import sys

SERVER = "TESTS_FORK_SERVER"  # The variable that names it.
_READ_AT_IMPORT = re.compile(
    r"TF_(?!FORCE_GPU_ALLOW_GROWTH)|KERAS|PROTOCOL_|CUDA|XLA|OMP_|LD_|LC_|LANG|PYTHON(?!PATH)"
)
_MOST_BYTES = 2**17


def read_at_import(environment):
    return {name: value for name, value in environment.items() if _READ_AT_IMPORT.match(name)}


def _address(environment, path):
    variables = sorted(read_at_import(environment).items())
    world = variables, sorted(set(path)), os.getuid(), os.readlink("/proc/self/ns/mnt")
    return f"\0{environment.get(SERVER)}-{hashlib.sha256(ascii(world).encode()).hexdigest()[:16]}"


def hand_over(first_environment, first_path):
    """Returns only if the worker must import TensorFlow itself."""
    if "google.protobuf" in sys.modules:  # Who loads it first can matter.
        return
    connection = socket.socket(type=socket.SOCK_SEQPACKET, family=socket.AF_UNIX)
    if connection.connect_ex(_address(first_environment, first_path)):
        connection.close()
        return
    request = sys.argv[:-1], dict(os.environ), os.getcwd(), list(os.sched_getaffinity(0))
    pipes = array.array("i", [sys.stdout.fileno(), int(sys.argv[-1])])
    connection.sendmsg(
        [json.dumps(request).encode()], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, pipes)]
    )
    status = int(connection.recv(16))
    if os.WIFSIGNALED(status):
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def serve():
    """Until its input closes."""
    listener = socket.socket(type=socket.SOCK_SEQPACKET, family=socket.AF_UNIX)
    listener.bind(_address(os.environ, sys.path))
    listener.listen()
    import tensorflow  # noqa: F401

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    connection.send(b"%d" % os.waitpid(os.fork() or _run_job(connection), 0)[1])
                finally:
                    os._exit(0)


def _run_job(connection):
    """A worker ends with its standard input, so this one ends with the one that it stands for."""
    request, [(_, _, pipes)], *_ = connection.recvmsg(_MOST_BYTES, socket.CMSG_SPACE(8))
    words, environment, folder, cores = json.loads(request.decode())
    output, channel = array.array("i", pipes)
    os.setsid()
    for source, target in ((connection.fileno(), 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.environ.update(environment)
    os.chdir(folder)
    os.sched_setaffinity(0, cores)
    sys.argv = [*words, str(channel)]
    runpy.run_path(words[0], run_name="__main__")


if __name__ == "__main__":
    serve()
