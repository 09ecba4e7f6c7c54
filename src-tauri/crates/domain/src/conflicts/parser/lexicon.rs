//! The English word classes that the clause parser uses.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// A bit set of word classes.
pub type Class = u32;

/// A verb that can start an imperative clause.
pub const VERB: Class = 1;
/// A verb that requires its object, such as "use" (unlike "inspect").
pub const USE_VERB: Class = 1 << 1;
/// A verb that forbids its object, such as "avoid".
pub const BAN_VERB: Class = 1 << 2;
pub const NEGATOR: Class = 1 << 3;
pub const MODAL: Class = 1 << 4;
/// A finite verb, which marks a descriptive clause.
pub const FINITE: Class = 1 << 5;
/// A word that can precede the verb of an imperative clause.
pub const OPENER: Class = 1 << 6;
pub const DETERMINER: Class = 1 << 7;
pub const PREPOSITION: Class = 1 << 8;
/// A word that starts a subordinate clause, which has neutral polarity.
pub const SUBORDINATOR: Class = 1 << 9;
pub const CONJUNCTION: Class = 1 << 10;
/// A word that starts a qualifier restricting where an instruction applies.
pub const RESTRICTOR: Class = 1 << 11;
/// A word that weakens a negation, as in "do not overuse" or "avoid unnecessary".
pub const HEDGE: Class = 1 << 12;
pub const APPROVAL: Class = 1 << 13;
pub const PROHIBITION: Class = 1 << 14;
/// A word that is ignored in a noun phrase, as in "enum *declarations*" or "*raw* SQL".
pub const FILLER: Class = 1 << 15;
/// A word that is too generic to count as a qualifier.
pub const GENERIC: Class = 1 << 16;
/// A word for user permission or necessity. An exception that contains one does not cancel a negation.
pub const PERMISSION: Class = 1 << 17;
const PRONOUN: Class = 1 << 18;
pub const BAN_SYMBOL: Class = 1 << 19;
/// A heading word that marks the content below it as rules.
pub const RULE_HEADING: Class = 1 << 20;

/// The union of the classes that are not content words.
pub const FUNCTION_WORD: Class =
    NEGATOR | MODAL | FINITE | OPENER | DETERMINER | PREPOSITION | SUBORDINATOR | CONJUNCTION | PRONOUN | BAN_SYMBOL;

const CLASSES: [(Class, &str); 21] = [
    (
        VERB | USE_VERB,
        "use prefer favor favour add include apply implement write create employ leverage utilize utilise choose \
         adopt define declare run follow enable configure set put stick rely provide organize organise install \
         introduce embrace pick prioritize prioritise default reach opt enforce require generate insert emit \
         produce give offer show append attach specify maintain keep make have incorporate integrate recommend \
         suggest depend lean sprinkle",
    ),
    (
        VERB | BAN_VERB,
        "avoid drop remove omit skip strip eliminate cut ban forbid disable exclude reject minimize minimise kill \
         ditch forget neglect refrain resist disallow hate dislike",
    ),
    (
        VERB,
        "ask answer respond reply wait stop pause proceed continue confirm get obtain present explain describe \
         summarize summarise commit push pull merge rebase squash amend stage branch open close save store place \
         name prefix suffix start begin end finish mock stub test verify check validate assert throw raise return \
         catch handle log print wrap group split separate extract inline export import document comment annotate \
         format indent capitalize capitalise lowercase limit cap aim target fix refactor rewrite edit modify change \
         update delete migrate preserve retain leave replace convert reuse trust assume guess infer decide approve \
         praise acknowledge phrase lead state tell say speak talk address spell animate center centre align design \
         build structure colocate pin retry fail delegate dispatch spawn launch search read review report list \
         number batch treat pass inject call invoke fetch load cache mutate extend expose hide mention cite link \
         quote bold match mirror be do let take work try ensure execute deploy send share mark label sort order \
         hardcode memoize reset rename move sign tag publish post draft plan scan select locate find interview \
         challenge flag note output render display style scope version paginate nest normalize abbreviate hedge \
         apologize repeat restate break block touch clean simplify upgrade bump resolve discard overwrite \
         abort accept act adjust allow announce audit browse bypass celebrate clarify combine \
         compress conclude defer deprecate disagree dive echo estimate express fill frame go greet guide \
         halt highlight improve impute increase inform intercept isolate jump meet mitigate mix narrate \
         nitpick operate orchestrate outline paraphrase postpone propose quarantine rebuild \
         recognize redesign reduce reference remain request rerun respect roll rollback seek ship stabilize stash \
         thank think tighten tolerate transform turn vary walk stay",
    ),
    (NEGATOR, "not never no nor without neither"),
    (MODAL, "must should shall always never"),
    (
        FINITE,
        "is are was were has had does did can could will would may might been means makes gives causes provides \
         allows lets helps uses supports requires creates returns contains includes offers handles runs works",
    ),
    (
        OPENER,
        "always please just then also you we must should shall strongly instead first now finally but simply only \
         generally usually actively explicitly automatically immediately ever ideally so and even still",
    ),
    (DETERMINER, "a an the any all every each some this these those its their your our my such other more of"),
    (
        PREPOSITION,
        "for in on at to from into onto with by via using through across inside within outside between before after \
         during as like per about under over than against around throughout upon",
    ),
    (
        SUBORDINATOR,
        "if when whenever where wherever unless except because since so which that who while until once whether \
         although though otherwise why how what",
    ),
    (CONJUNCTION, "and or but plus vs versus e g i eg ie etc"),
    (RESTRICTOR, "for in on inside within if when whenever where while during before after once until across"),
    (
        HEDGE,
        "just only solely merely alone overuse overusing overdo mix mixing unnecessary unnecessarily excessive \
         excessively too overly needless redundant blindly premature prematurely much many everything everywhere \
         assume confuse over unused duplicate",
    ),
    (APPROVAL, "required preferred mandatory acceptable fine ok okay allowed recommended encouraged welcome"),
    (PROHIBITION, "forbidden banned prohibited discouraged disallowed unacceptable avoided"),
    (
        FILLER,
        "statement statements declaration declarations syntax pattern patterns usage approach approaches style \
         keyword keywords operator operators library libraries framework tool tools cli command commands section \
         sections effect effects entirely altogether completely directly exclusively consistently liberally \
         extensively freely frequently heavily whatsoever anywhere raw plain bare traditional native standard \
         legacy deprecated regular classic typescript javascript based adding writing creating including relying \
         introducing format convention conventions notation mark marks character characters here yourself variant variants",
    ),
    (
        GENERIC,
        "possible feasible appropriate applicable practical needed necessary default general code codebase project \
         projects new better best good cleaner clean clear clearer simple simpler faster improved superior maximum \
         optimal performance readability clarity consistency consistent maintainability simplicity safety type \
         flexibility reliability stability stable reliable speed efficiency reasons cases case most time times \
         circumstances everything anything work output outputs response responses reply replies answer answers text \
         prose writing application applications app apps production doubt user users asked requested place",
    ),
    (
        PERMISSION,
        "approval permission consent confirmation asking asked asks request requested requests explicit explicitly \
         told instructed necessary needed unavoidable absolutely truly strictly required last",
    ),
    (PRONOUN, "it them they he she me us itself one ones there something anything everything nothing"),
    (RULE_HEADING, "rules conventions guidelines standards defaults preferences requirements constraints allowed"),
    (BAN_SYMBOL, "❌ ✗ ✘ 🚫 ⛔ 👎"),
];

static LEXICON: LazyLock<FxHashMap<&str, Class>> = LazyLock::new(|| {
    let mut lexicon = FxHashMap::default();
    for (class, words) in CLASSES {
        words.split_whitespace().for_each(|word| *lexicon.entry(word).or_default() |= class);
    }
    lexicon
});

pub fn lookup_class(word: &str) -> Class {
    LEXICON.get(word).copied().unwrap_or_default()
}
