"""Tables as people save them, read into data frames; and results, written as files."""
