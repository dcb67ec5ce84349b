"""Words in the names of a sales table's columns. Each pattern is for a name in lower case with only its letters."""

_WHO = (
    "customer|cust|client|cliente|buyer|shopper|member|user|usuario|account|donor|guest|patient|kunden?|klant|klienta?"
    "|musteri|pelanggan|клиента?|покупатель|客户|顾客|用户|会员|买家|顧客|고객"
)
_ORDER = (
    "invoice|order|receipt|transaction|trans|txn|basket|bill|bestell|bestellung|auftrags?|rechnungs?|factura|facture"
    "|pedido|commande|ordine|zamowienia|siparis|заказа?|订单|交易|注文|주문"
)
_KEY = "id|no|nr|num|number|nummer|numero|code|codigo|cod|key|ref|код|номер|编号|号|番号|번호"
_SUM = (
    "amount|amt|total|totale|revenue|sales?|spend|spent|value|paid|payment|betrag|umsatz|summe|importe|monto|valor"
    "|montant|importo|bedrag|kwota|wartosc|tutar|сумма|стоимость|金额|金額|销售额|금액"
)
_HOW_MANY = (
    "quantity|qty|units|pieces|pcs|menge|anzahl|stuck|cantidad|unidades|quantite|qte|quantidade|qtd|quantita|aantal"
    "|ilosc|adet|количество|数量|個数|수량"
)
_PRICE = "price|preis|precio|preco|prix|prezzo|prijs|cena|fiyat|цена|单价|价格|単価|価格|단가"

# For each part, the likeliest names first. Two people can share a name, and a "transaction" may be a line of an order.
NAMES = {
    "customer": (
        f".*({_WHO})unique({_KEY})",
        f".*({_WHO})({_KEY})|({_KEY})(de|del|do)?({_WHO})",
        f"({_WHO})(username|email)",
        f"({_WHO})(name)?|email",
    ),
    "date": (
        f".*({_ORDER}|purchase|sale|kauf|compra|venta|achat|下单|购买).*",
        "date|datetime|timestamp|datum|fecha|дата|日期",
    ),
    "amount": (
        f"(line|net|total|order|sales?|transaction|purchase|payment|invoice|gesamt|订单|交易|消费)?({_SUM})"
        f"|(total|line|gesamt)({_PRICE})|({_PRICE})total",
        f".*({_SUM}).*",
    ),
    "quantity": (f"(order|total|line|item|lineitem|product)?({_HOW_MANY})(sold|ordered)?", f".*({_HOW_MANY})"),
    "price": (
        f"(unit|item|sales?|selling|einzel|stuck|lineitem|product)?({_PRICE}).{{0,8}}",
        f".*({_PRICE}).*|unitcost",
    ),
    "order": (f"(order|invoice|receipt)({_KEY})?", f"({_ORDER})({_KEY})?|({_KEY})(de|del|do)?({_ORDER})"),
}

# Such a column is taken only if no other will do.
SIDE_AMOUNT = (
    "tax|vat|mwst|discount|rabatt|descuento|ship|freight|fracht|versand|frete|fee|tip$|refund|return|cost|profit|margin"
    "|coupon|commission|lifetime|limit|balance|list|stock"
)
SIDE_DATE = (
    "birth|dob|signup|regist|join|since|first|last|previous|ship|deliver|due|expir|updat|modif|cancel|return|refund"
    "|geburt|liefer|entrega|nacimiento"
)
NOT_MONEY = f"({_KEY}|{_HOW_MANY}|items|count|rep|person|method|type|mode|status|channel|region|installments)$"
DATED = "date|datum|fecha|data|time|at$|дата|日期|时间"

# Whole cells, in lower case and with only their letters, of a column that says what became of a line.
UNDONE = (  # the sale did not stand
    "(order)?cancell?ed(by.*)?|void(ed)?|failed(delivery)?|declined|rejected|returned|(fully)?refunded|chargeback"
    "|storniert|retourniert|erstattet|cancelad[oa]|anulad[oa]|devuelt[oa]|devolvid[oa]|reembolsad[oa]|annulee?"
    "|remboursee?|annullat[oa]|rimborsat[oa]|geannuleerd|anulowan[eya]|отменен|已取消|已退款|已退货|交易关闭|キャンセル"
)
RETURN = (  # the line is the money going back
    "returns?|refund|credit(note|memo)|retoure|gutschrift|storno|devolucion|devolucao|reembolso|retour|avoir|reso|zwrot"
    "|возврат|退货|退款|返品"
)
STATUS = "stat[ueo]|type|typ|tipo|art$|estado|situa|статус|тип|状态|类型|区分"
CURRENCY = ".*(currency|ccy|wahrung|moneda|moeda|devise|valuta|waluta|валюта|币种|通貨)(code)?"
