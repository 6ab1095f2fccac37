"""What each predicate means, in a sentence."""

DESCRIPTIONS = {
    "located in": "A microbe or substance is found in an organ, an animal or a group of people.",
    "interact": "A bacterium, a chemical or a drug binds, produces or acts on another.",
    "influence": "A bacterium, a chemical, a supplement or a food eases or worsens a disorder.",
    "change expression": "A microbe or a substance raises or lowers the expression of a gene.",
    "part of": "A bacterium belongs to a microbiome, or a chemical to a class of chemicals.",
    "produced by": "A metabolite is produced by the microbiota.",
    "impact": "A diet, a supplement or a drug alters the composition of the microbiota.",
    "administered": "A drug, a supplement or a food was given to patients or animals.",
    "strike": "A disease damages an organ or a tissue.",
    "change abundance": "In a disorder, the abundance of a bacterium is increased or decreased.",
    "affect": "One disorder or symptom causes, accompanies or aggravates another.",
    "is a": "A disease is one kind of a broader group of disorders.",
    "target": "A disease occurs in a group of patients or in an animal model.",
    "change effect": "A drug treats a disease or changes its course.",
    "used by": "Patients, animals or their microbiota were examined with a technique.",
    "is linked to": "The microbiota is associated with a disease.",
    "compared to": "One microbiota was compared with another.",
}
