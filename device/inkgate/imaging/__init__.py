"""File or frame → ink. `extract.extract_ink` is the whole of it, one stage a line."""
