"""The frozen, validated record that every group of settings is."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from kmapp.errors import InputError


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build from users' values; a bad one raises InputError.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.Settings.of(fitting={"k": 3}).fitting.k
        3
        """
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = " ".join(str(part) for part in first["loc"])
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")
            subject = f"The setting '{name}' cannot be {first['input']!r}. " if name else ""
            option = str(first["loc"][0]) if first["loc"] else None
            raise InputError(f"{subject}{cause}.", code="bad-setting", option=option) from None

    def changed(self, **values: Any) -> Self:
        """A copy with other values, checked as in `of`.

        Examples
        --------
        >>> import kmapp
        >>> kmapp.Settings().fitting.changed(k=3).k
        3
        """
        return self.of(**{**dict(self), **values})
