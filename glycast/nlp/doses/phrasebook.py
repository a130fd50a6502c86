"""The wordings that are known to leave a dose as it was said.

Each is a regular expression over the words of a log's outline, and " | " parts one from the next.
They are phrases and not words, since harmless words have harmful orders: "4 units with me", "on 20
units", "pizza was 8 units". Add one only if it cannot make a dose a plan, a habit, a stock or
another person's.
"""

DOSE = "(UNITS|BOLUS|DAILY)"
_AFTER_DOSE = "(?<=UNITS|BOLUS|DAILY)"
_END = "(?=PAUSE|STOP|and|so|but|then|$)"
_UM = "(PAUSE? (um|uh|er|erm) PAUSE?+)"
_ADVERB = f"(just|also|only|already|finally|then|now|quickly|manually|TIME|{_UM})"
_I = f"(i {_ADVERB}* have?)? {_ADVERB}*"
_WE = f"((i|we|weve) {_ADVERB}* (have|am|was|are|were)?)? {_ADVERB}*"
_MEAL = """(breakfast|brekkie|bfast|brunch|lunch|lunchtime|dinner|supper|tea|snack|meal deal?
    |dessert|seconds|pudding|food|starter)"""
_HOUR = "((morning|afternoon|evening|night|bed) time?|nighttime|bedtime|midnight|lunchtime)"
_PRAISE = "(nice|lovely|good|great|tasty|delicious|yummy)"
_KIND = f"""({_PRAISE}|quick|light|late|early|large|small|really|very|pretty|decent|usual|normal
    |whole|leftover|homemade|birthday|pub|chinese|indian|thai|mexican|italian|happy|second
    |(mid|post|pre) PAUSE? (gym|workout|run)?)"""
_DISH = f"""((a PAUSE a|a|an|the|my|some|this|that|those|another|about|just|only|few|couple|bit|side
    |rest|more|of|like|{_UM}|{_KIND}|{_HOUR})*
    (FOOD|CARBS|{_MEAL}|drink|drinks|leftovers|takeaway|takeout|chinese|roast|buffet
    |barbecue|picnic|indian|thai|plate)+)"""
_EAT = """(had|ate|eaten|drank|having|eating|drinking|finished eating?|grabbed|enjoyed|made|cooked
    |shared|got|went out? (for|to)|snacked on|snacking on)"""
_LEVEL = "((still|a|bit|small|slightly|quite|very|really|pretty|too|kind of)* (high|low))"
_TREND = """(rising|falling|dropping|climbing|steady|flat|stable|in range
    |(going|trending|creeping|(double|NUMBER)? (arrow|arrows) straight?) (up|down))"""
_FEELING = "(hungry|starving|tired|shaky|thirsty|sick|ill|rough|fine|good|great|better|ok|okay)"
_SPORT = """((a|my|the)? (long|short|quick)? (walk|run|ride|swim|gym|workout|exercise|work|school
    |football|soccer|tennis|yoga|training|practice|class))"""
_PLACE = """((at|in|on) (a|the|my)? (home|work|school|office|desk|car|bus|train|plane|table
    |cafe|game|canteen|restaurant|gym|cinema|movies|party|park|airport|beach|go|pub|meeting|town|break
    |bakery|brunch)
    |at (a|the)? FOOD|on (the|my) way (home|to (work|school)))"""
_SITE = "(the|my)? (left|right|upper)? (arm|thigh|leg|hip|buttock|bum|belly|stomach|tummy|abdomen)"
_COMPANY = """(a|my|the|some)? (friend|friends|family|kids|colleague|parents|mum|mom|dad|wife
    |husband|partner)"""

_TOOK = """(took|taken|injected|bolused|prebolused|pre PAUSE? (injected|bolused)|dosed
    |did (take|have)?|done|(gave|given) myself?|had|jabbed|administered|delivered|shot
    |(put|popped|whacked) in|(topped up|(covered|corrected) (it|that|this)?) with)"""
_WHICH = f"""(my|the|another|an? extra|usual|normal|nightly|daily|{_HOUR}|{_MEAL}|{_UM}|a(?=BOLUS)
    |a? (dose|shot|injection) of)"""
# What may come straight after a dose. Not "2 units a slice", "2 units low" or "6 units ok".
_ONE_DOSE = f"""{DOSE} (dose|shot|jab|injection)? (?=$|PAUSE|STOP|SLASH(?!FOOD)|SORRY|TIME|ANYDAY
    |FOOD|CARBS|READING|SUGAR|{DOSE}|{_MEAL}|{_TOOK}|{_EAT}|i|and|plus|so|then|but|because|as|since
    |while|when|with|for|before|after|in|into|via|by|through|using|on|at|to|now|today|not|instead
    |rather|(right|just) (before|after|TIME)|(left|right) (arm|thigh|leg)|beforehand|afterwards
    |ahead|upfront|up front|first|too|again|late|early|straight|like|no|please|um|uh)"""
# "Pizza took 8 units" says what it needs.
_NO_SUBJECT = "(?<!^FOOD)(?<!STOP FOOD)(?<!the FOOD)(?<!that FOOD)(?<!this FOOD)(?<!STRANGE)"
DEED = f"""(({_NO_SUBJECT}|(?=i)) {_I} {_TOOK} {_WHICH}* {_ONE_DOSE}
    ((PAUSE|and|plus)+ {_WHICH}* {_ONE_DOSE})*)"""

_DOSES = [
    DEED,
    f"""(?<!now)(?<!then)(?<!so) (just|only|another|an? extra|{_HOUR} (dose of)?|a(?=BOLUS))*
        {_ONE_DOSE} (?!after)""",
    # After a food, "so 6 units" may be only a sum.
    f"(^|(?<=READING)|(?<=READING PAUSE)|(?<=high)|(?<=high PAUSE)) so {_ONE_DOSE}",
    f"(?<=FOOD|TIME) PAUSE? with {_ONE_DOSE}",
    f"now (?!DAILY) {_ONE_DOSE}",
    f"((^|had|ate) {_DISH}|ran DISTANCE) PAUSE? and? then {_ONE_DOSE}",
    f"""(i am?)? (just|also)? (taking|injecting|bolusing|doing|having|giving myself?) {_WHICH}*
        (?=UNITS|BOLUS|DAILY TIME? now|(?<=my)DAILY) {_ONE_DOSE} (?!after)""",
    f"please? (log|record) {_WHICH}* {_ONE_DOSE} please?",
    f"(it|that) was {DOSE} (?=PAUSE? not) | thats {_WHICH}* {DOSE} done",
    f"went up to UNITS (?=for {_DISH})",
    f"{_AFTER_DOSE} PAUSE? (done|taken|given|injected) (?=PAUSE|STOP|TIME|with|for|before|$)",
    f"{_AFTER_DOSE} PAUSE? and? (not|instead of|rather than) (NUMBER|UNTAKEN)",
    f"{_AFTER_DOSE} (right|just)? before {_END} | beforehand | upfront | up front | first",
    f"(in|into) {_SITE} | (left|right) (arm|thigh|leg) | as well | too (?=STOP|$)",
    "(via|by|through|with|using) (my|the)? (pen|pump)",
    f"to (cover|correct) (it|that|them|{_DISH}|(a|the) high|a? READING)?",
    "to (bring|get) (it|me|that|myself|SUGAR) back? down",
    f"for (a|the|being)? ({_LEVEL} (SUGAR|bg)?|READING|SUGAR)",
]
_FOODS = [
    f"{_DISH} | ({_NO_SUBJECT}|(?=i|we)) {_WE} {_EAT} {_DISH}",
    f"({_NO_SUBJECT} {_WE} {_EAT}|FOOD of|with) (a|an|some|NUMBER)? STRANGE | some STRANGE {_END}",
    f"(with|for|(right|just)? (before|after)|alongside|ahead of) {_DISH}",
    f"(?<=FOOD) (on|in|of|or|from|followed by) {_DISH}",
    f"(?<=FOOD) (topped|served|made|filled|mixed|along) with {_DISH}",
    "(?<=FOOD) from the (bakery|shop|canteen)",
    "(?<=FOOD) (on top|on the side|to drink|from STRANGE|EQUALS CARBS)",
    f"(with|for) (it|that|this|them|those) | (right|just)? (before|after) (eating|i ate|{_HOUR})",
    f"({_MEAL} (today|TIME)?|(?<!UNITS|BOLUS|DAILY) which) (was|is) {_DISH}",
    f"((?<=FOOD)|(?<=PAUSE) it) was {_DISH} | for my birthday | as a treat",
    f"(with|for)? SAME {_MEAL} SAME? | {_WE} {_EAT} SAME ({_MEAL} SAME?)?",
    f"{_HOUR} | {_MEAL} (today|out)",
    f"(no|without|instead of|i? (skipped|left|did? not (have|eat|finish))) {_DISH}",
    f"{_I} took FOOD | {_I} ate (it|them)? (all|NUMBER|most) (of it|of them)? {_END}",
    "((?<=FOOD)|(?<=CARBS)) SORRY (a|an)? (FOOD|CARBS|NUMBER) | SORRY TIME",
    "(thats|its|(that|it|which) (was|is))? (probably|maybe|i think)? CARBS (in? total)?",
    "the? (label|packet|box|wrapper|bag) says? (?=CARBS) | (?<=CARBS) (each|(per|a) FOOD)",
    f"((it|that|which) was)? (really|very)? {_PRAISE} (?=STOP|$)",
    f"({_I} took)? (my|the)? (?<!UNITS PAUSE) DRUG (?!PAUSE? UNITS)",
]
_GLUCOSE = [
    f"({_I}|SUGAR) (am|was|is|were|its|it was|woke up?|at|still|currently|a? bit)* READING",
    f"({_I}|SUGAR|its|it) (am|was|is|were|still|feeling|felt|running|went|woke up?)* {_LEVEL}",
    f"(ran|been) {_LEVEL} | (?<=high) all ({_HOUR}|day)",
    f"((SUGAR|i) (am|was|is|were|are)?)? {_TREND} | SUGAR (was|is|were|are) (fine|good|ok|okay)",
    f"^was NUMBER | NUMBER (?=(before|after) ({_MEAL}|bed)) | fasting | on waking",
    f"{_I} (am|was)? (feeling|felt|feel)? (a bit|really|very|so|not)? {_FEELING} | all good",
    "(^|i|SUGAR) MOVED",
    f"{_I} (checked|tested) (my? SUGAR)?",
]
_SETTINGS = [
    "(just|right)? TIME | ((?<=UNTAKEN)|(?<=TIME)) (yet|either)",
    "(?<!DAILY) now (?!taking|doing|having|DAILY)",
    "(?<=DAILY) now (?=STOP|$)",
    "today (?=PAUSE? (i|had|for|FOOD)) | (?<=FOOD|TIME) today | currently (?=eating|having)",
    f"(?<!UNITS|BOLUS|DAILY) {_PLACE} | with {_COMPANY}",
    f"(after|post) {_SPORT} (?=PAUSE|FOOD) | {_I} (ran|walked|cycled|swam) (DISTANCE|LASTING)?",
    f"{_I} (woke|got) up | i? forgot to log (this|it|that)?",
    "PAUSE | STOP | SLASH | thanks | thank you | and then",
    # None of these may end a sentence: "6 units then", "6 units, right".
    "(and|plus|so|also|but|because|as|since|then(?!PAUSE)) (?!STOP|$)",
    "(ok|okay|alright|right|well|um|uh|er|erm|oh|yeah|yes|hi|hey) (?!STOP? $)",
]
HARMLESS = _DOSES + _FOODS + _GLUCOSE + _SETTINGS

# These leave a dose in doubt, unless a verb in the past has said that it was taken.
HARMLESS_ONCE_DONE = [
    f"(?<!had UNITS|had BOLUS|had DAILY) ({_PLACE}|on (my|the) pump|today)",
    f"{_AFTER_DOSE} (right|just)? after {_END} | afterwards",
    "(?<=DAILY) for (the (day|night)|TIME)",
    f"{_I} MOVED | {_WE} ordered {_DISH}",
    "ANYDAY | (as|like) (usual|normal|always) | again | late | early | (straight|right) away",
    f"(before|after|for) {_SPORT} | {_I} (went|going) (for|to) ({_SPORT}|bed|sleep) LASTING?",
    f"(i am?)? (off|heading|going|back) to (bed|sleep|{_SPORT})",
    f"(i am?)? (about to|going to|will) (eat|have) {_DISH}? SOON? | (eating|{_MEAL}) {_DISH}? SOON",
    f"while? (waiting (for {_DISH}|LASTING)|cooking) | {_I} (waited (LASTING|DURATION)|ate|eating)",
    "when i (woke up?|got (up|home|in)|sat down) | before (going to|i went to)? (bed|sleep)",
    f"{_I} had? ASIDE | (a|an|some)? STRANGE FOOD | (?<=FOOD) STRANGE {_END}",
]
