"""The industrial benchmark that ships with triax. docs/industry.md describes its files."""
