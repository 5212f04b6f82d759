"""How often the answers are right, and whether their audits are true."""
