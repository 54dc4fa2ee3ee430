"""The build reads the version from here."""

VERSION = "0.1.0"
