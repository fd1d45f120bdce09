def format_amount(amount):
    units, cents = divmod(amount.cents, 100)
    return f"{units:,}.{cents:02d} {amount.currency}"


def format_lines(lines):
    return "\n".join(f"{line.description:<24}{format_amount(line.price):>16}" for line in lines)
