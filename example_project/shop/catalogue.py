"""What the shop sells."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True, kw_only=True)
class Product:
    slug: str
    name: str
    style: str
    origin: str
    price: Decimal
    stock: int
    colour: str
    description: str


DELIVERY = Decimal("3.50")
PRODUCTS = (
    Product(
        slug="morning-assam",
        name="Morning Assam",
        style="Black",
        origin="Assam, India",
        price=Decimal("7.50"),
        stock=42,
        colour="#a8482a",
        description="Malty and strong enough for milk. Brew for four minutes at a full boil.",
    ),
    Product(
        slug="spring-sencha",
        name="Spring Sencha",
        style="Green",
        origin="Shizuoka, Japan",
        price=Decimal("12.00"),
        stock=18,
        colour="#4d7c4a",
        description="Steamed first-flush leaves, sweet and grassy. Brew for one minute at 70°C.",
    ),
    Product(
        slug="mountain-oolong",
        name="Mountain Oolong",
        style="Oolong",
        origin="Alishan, Taiwan",
        price=Decimal("18.25"),
        stock=7,
        colour="#2f6f7e",
        description="Rolled leaves that open into butter and lilac. Good for five short brews.",
    ),
    Product(
        slug="silver-needle",
        name="Silver Needle",
        style="White",
        origin="Fujian, China",
        price=Decimal("24.00"),
        stock=0,
        colour="#77808f",
        description="Sun-dried buds with a taste of melon. Brew for five minutes at 80°C.",
    ),
    Product(
        slug="earl-grey",
        name="Earl Grey",
        style="Black",
        origin="Uva, Sri Lanka",
        price=Decimal("8.75"),
        stock=31,
        colour="#4b4a86",
        description="A bright Ceylon scented with bergamot oil. Brew for three minutes.",
    ),
    Product(
        slug="honey-rooibos",
        name="Honey Rooibos",
        style="Herbal",
        origin="Cederberg, South Africa",
        price=Decimal("6.40"),
        stock=25,
        colour="#c07f1f",
        description="Mellow, free of caffeine and never bitter. Brew for as long as you like.",
    ),
)
