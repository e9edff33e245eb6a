"""The local model, which the local judge and the name detector share.

files.py fetches the published weights, build.py converts them to ONNX graphs, cache.py keeps the
result, and runtime.py runs it. reranker.py is a second, smaller model, for drafting references.
"""
