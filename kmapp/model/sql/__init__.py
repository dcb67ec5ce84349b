"""A model's scoring as one SQL query. `query.as_sql` puts it together; only that imports sqlglot."""

from kmapp.model.sql.dialects import DIALECTS

__all__ = ["DIALECTS"]
