"""Read a notebook, and execute it with the current Python interpreter."""

import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import nbformat
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient
from nbformat import NotebookNode

_POLL_SECONDS = 0.1


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def get_tagged_cells(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def execute_notebook(
    notebook: NotebookNode,
    working_directory: Path,
    on_progress: Callable[[int], None] = lambda cell_index: None,
) -> None:
    """Execute every cell in `working_directory`, and store the outputs in `notebook`.

    `on_progress` is called every `_POLL_SECONDS` with the index of the running cell.
    """
    started_indices = [0]
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": working_directory}},
        on_cell_execute=lambda cell, cell_index: started_indices.append(cell_index),
    )
    manager = client.km = client.create_kernel_manager()
    manager.kernel_spec_manager.kernel_dirs = []  # a user's "python3" may be another environment's
    manager.transport_encryption = "auto"

    def run_in_kernel() -> None:
        # Start the kernel outside `execute`, which leaks an atexit handler if start-up fails.
        with (
            closing(ensure_event_loop()),  # nbclient would leave this thread's loop open
            client.setup_kernel(cleanup_kc=True, stderr=subprocess.DEVNULL),
        ):
            client.execute(cleanup_kc=False)

    # On the main thread nbclient installs a SIGINT handler, so Ctrl-C ends in a traceback.
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run_in_kernel)
        try:
            while not wait([future], timeout=_POLL_SECONDS).done:
                on_progress(started_indices[-1])
        finally:
            while not future.done():
                if process := getattr(manager.provisioner, "process", None):
                    process.kill()
                wait([future], timeout=_POLL_SECONDS)
    future.result()
