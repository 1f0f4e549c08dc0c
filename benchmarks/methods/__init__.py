"""One adapter for each language. Both read FOLDER/*.csv and print a line for each file: seconds, then clusters."""
