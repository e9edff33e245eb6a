"""HTTP, tokens and child processes, for every part of baremo. The only importer of httpx."""
