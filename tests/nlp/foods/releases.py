"""A tiny stand-in for USDA's zip."""

from zipfile import ZipFile

# Laid out as USDA's release is, with the files, columns and rows that must be passed over.
RELEASE = {
    "survey_fndds_food.csv": "fdc_id,food_code\n1,11\n",
    "food.csv": 'fdc_id,description,food_category_id\n1,"Quuxbread, toasted",42\n2,Empty,42\n',
    "food_nutrient.csv": "id,fdc_id,nutrient_id,amount,min\n"
    + "".join(
        f"0,1,{code},{amount},\n"
        for code, amount in {208: 250, 205: 50, 203: 9, 204: 3, 291: 2}.items()
    ),
    "food_portion.csv": "fdc_id,gram_weight,portion_description\n1,30,1 slice\n1,0,1 cup\n",
    "food_attribute.csv": "fdc_id,food_attribute_type_id,name,value\n1,1001,,Zorbo\n1,999,x,7\n",
    "wweia_food_category.csv": "wweia_food_category,wweia_food_category_description\n"
    "42,Yeast breads\n",
}


def write_release(path, files=RELEASE):
    with ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"release/{name}", text)
    return path
