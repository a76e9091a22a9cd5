"""Turning contacts, joints and grabs into impulses."""
