"""Requests in, replies out. The only package that imports torch, and only when it must."""
