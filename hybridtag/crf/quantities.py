"""The kinds of number that trainers' settings take. msgspec holds a recipe to them, and messages quote them."""

import sys
from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
PositiveCount = Annotated[int, Meta(gt=0, description="a whole number above 0")]
Number = Annotated[float, Meta(ge=0, le=sys.float_info.max, description="a number, 0 or more")]
PositiveNumber = Annotated[float, Meta(gt=0, le=sys.float_info.max, description="a number above 0")]
Dropout = Annotated[float, Meta(ge=0, lt=1, description="a number, 0 or more and below 1")]
