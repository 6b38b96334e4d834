"""Chance, as SQL macros.

Each row has a key, hashed from its parent's key and in the end from the seed. A draw hashes a key
with the name of what is being decided, so it depends on neither row order nor thread count.
"""

from sayan.sql.quoting import literal


def macros(seed: int) -> str:
    return f"""
        create temp macro child_key(parent, part) as hash(xor(parent, hash(part)));
        create temp macro root_key(part) as child_key(hash({literal(f"seed {seed}")}), part);

        -- Strictly between 0 and 1, so that its logarithm exists.
        create temp macro draw(parent, topic) as
            ((child_key(parent, topic) >> 12)::double + 0.5) / 4503599627370496;
        create temp macro happens(parent, topic, chance) as 100 * draw(parent, topic) < chance;
        create temp macro draw_between(parent, topic, low, high) as
            (low + floor(draw(parent, topic) * (high - low + 1)))::integer;
        create temp macro draw_from(parent, topic, choices) as
            choices[draw_between(parent, topic, 1, len(choices))];

        -- Log-normal with mean 1, by the Box-Muller transform.
        create temp macro draw_factor(parent, topic, spread) as exp(
            spread * sqrt(-2 * ln(draw(parent, topic)))
                * cos(2 * pi() * draw(child_key(parent, topic), 'angle'))
            - spread * spread / 2
        );
    """
