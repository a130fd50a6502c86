"""The names under which insulins are sold and prescribed."""

from glycast.domain.entries import DoseKind

_NAMES = {
    DoseKind.BOLUS: """Humalog NovoLog NovoRapid Fiasp Lyumjev Apidra Admelog Actrapid Afrezza
        Trurapi Kirsty Merilog Liprolog Velosulin lispro aspart glulisine""",
    DoseKind.LONG_ACTING: """Lantus Levemir Tresiba Toujeo Basaglar Abasaglar Semglee Rezvoglar
        Awiqli Soliqua Xultophy glargine detemir degludec icodec""",
    DoseKind.INTERMEDIATE: "NPH Insulatard Protaphane isophane",
    DoseKind.PREMIXED: "NovoMix Mixtard Ryzodeg",
}
BRANDS = {kind: tuple(names.split()) for kind, names in _NAMES.items()}
# Each of these is sold in several kinds, told apart by what follows the name.
FAMILIES = ("Humulin", "Novolin", "Insuman", "Hypurin")
