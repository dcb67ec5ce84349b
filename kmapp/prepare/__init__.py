"""Table -> Features: roles, missing values, transforms, outliers and scaling, kept as an Encoder for new rows."""

from kmapp.prepare.encoding.encoder import CategoryColumn, Encoder, NumberColumn
from kmapp.prepare.features import Features
from kmapp.prepare.pipeline import prepare
from kmapp.prepare.roles.assigning import plan_columns
from kmapp.prepare.roles.plan import ColumnPlan

__all__ = ["CategoryColumn", "ColumnPlan", "Encoder", "Features", "NumberColumn", "plan_columns", "prepare"]
