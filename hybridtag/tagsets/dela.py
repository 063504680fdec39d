"""From the Belgrade codes of DELA dictionaries to MSDs and back.

`kuće,kuća.N:fs2q:fp1q` is `Ncfsg` and `Ncfpn`. The two differ in convention as well as in notation: `je,jesam.V+Aux`
is a form of `biti`, `održan,održati.V:Tms` is an adjective, and the paucal is a genitive singular.
"""

from hybridtag.tagsets.dela_export import CodedEntry, codes_need_word, to_codes
from hybridtag.tagsets.dela_import import msds_need_word, to_msds

__all__ = ["CodedEntry", "codes_need_word", "msds_need_word", "to_codes", "to_msds"]
