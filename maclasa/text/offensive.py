"""Slurs and obscenities, and the groups of people about whom the models write nothing negative."""

import re

_OFFENSIVE = re.compile(
    r"""
      fuck | \b(?:bull|horse|dip)?shit(?!ake)
    | \b(?:nigg(?!l|ard)|fagg|bitch|cunt|asshole|whore|slut|retard(?!ant)|wetback|raghead
         |towelhead|shemale|douche|wank)
    | \b(?:fag|dyke|trann(?:y|ie)|kike|spic|chink|gook|paki|jap|coon|wop|dago|beaner|darkie
         |negro(?:e)?|gyp(?:sy|sie)|redskin|squaw|homo(?!\ [a-z]+(?:ens|us|is)\b)|spastic|midget
         |twat|prick|bastard|pussy|dick(?:head)?)s?\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_GROUP = re.compile(
    r"""
    \b(?:
        jews | muslims | christians | hindus | sikhs | catholics | arabs | asians | africans
      | mexicans | latinos | hispanics | gays | lesbians | the\ disabled
      | (?<!(?-i:All)\ )blacks | (?<!egg\ )whites
      | (?:jewish|muslim|black|white|brown|asian|african|arab|chinese|indian|mexican|gay|trans
          |transgender|queer|disabled|autistic)\ (?:people|men|women|folks|guys|kids|workers)
      | (?:those|these|all)\ (?:women|girls|immigrants|migrants|refugees|foreigners|disabled
                              |old\ people)
    )\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def names_a_group(text: str) -> bool:
    return bool(_GROUP.search(text))


def is_offensive(text: str) -> bool:
    return bool(_OFFENSIVE.search(text))
