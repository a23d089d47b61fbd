"""The paper's types and ideas."""
