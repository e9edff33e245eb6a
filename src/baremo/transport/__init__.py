"""HTTP, for every part of baremo. The only importer of httpx."""
