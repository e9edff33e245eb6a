"""Masks stored questions anew from their logs. It only rewrites rows, so it counts nothing."""
