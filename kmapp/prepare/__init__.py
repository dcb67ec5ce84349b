"""Table -> Features: roles, gaps, transforms, outliers and scaling, kept as an Encoder that scores new rows too."""

from kmapp.prepare.encoding.encoder import CategoryColumn, Encoder, NumberColumn
from kmapp.prepare.features import Features
from kmapp.prepare.pipeline import prepare
from kmapp.prepare.roles.assigning import ColumnPlan, plan_columns

__all__ = ["CategoryColumn", "ColumnPlan", "Encoder", "Features", "NumberColumn", "plan_columns", "prepare"]
