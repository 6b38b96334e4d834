"""Who gets which care, and on which days."""

from sayan.tools.demo.care import tables

# Adding a draw before rounding down turns an expected count into a whole one with that mean.
_EPISODES = """
    with counted as (
        select
            member, pattern, child_key(member_key, pattern) as pattern_key,
            floor(
                rate / 1000 * need * (final_day - first_day + 1) / 365 + draw(pattern_key, 'count')
            )::integer as expected,
            if(onset = 'enrollment', 1, if(once, least(expected, 1), expected)) as episode_count
        from members, patterns
        where onset in ('any_day', 'enrollment')
            and age between youngest and oldest
            and coalesce(sex = only_sex, true)
            and (only_condition is null or list_contains(conditions, only_condition))
    ),
    chosen as (
        select member, pattern, pattern_key, unnest(range(episode_count)) as episode
        from counted
        where episode_count > 0
        union all
        select member, pattern, child_key(member_key, pattern), 0
        from members, patterns
        where (onset = 'birth' and is_newborn) or (onset = 'death' and death_date is not null)
        qualify row_number() over (
            partition by member, onset order by -ln(draw(member_key, pattern)) / rate, pattern
        ) = 1
    )
    select
        member, pattern, is_stay, onset,
        child_key(pattern_key, episode) as episode_key,
        draw_between(episode_key, 'nights', fewest_nights, most_nights) as nights,
        case onset
            when 'birth' then birth_date
            when 'death' then death_date - nights
            when 'enrollment' then first_day + draw_between(member_key, 'first visit', 0, 6)
            else first_day + draw_between(episode_key, 'day', 0, final_day - first_day)
        end as episode_start,
        case when happens(episode_key, 'aftercare', if(age < 65, 25, 70))
            then draw_from(episode_key, 'which aftercare', string_split(aftercare_choices, '|'))
        end as aftercare
    from chosen
    join patterns using (pattern)
    join members using (member)
"""

# An episode's own care, and its aftercare if it has any.
_PHASES = """
    select
        member, episodes.pattern, episode_key, episode_start, episodes.is_stay, episodes.onset,
        episode_key as phase_key, episode_start as phase_start, nights, referral_status
    from episodes
    left join patterns on patterns.pattern = aftercare
    union all
    select
        member, aftercare, episode_key, episode_start, patterns.is_stay, episodes.onset,
        child_key(episode_key, aftercare),
        episode_start + nights + if(patterns.is_stay, 0, 2),
        draw_between(episode_key, 'aftercare nights', fewest_nights, most_nights),
        null
    from episodes
    join patterns on patterns.pattern = aftercare
"""

# Nobody is in two places at once. Of two stays that overlap, a birth or a death wins, and
# otherwise the earlier one; other care is skipped while the member is in a stay.
_VISITS = """
    with stays as (
        select
            member, episode_key, episode_start as stay_start,
            max(phase_start + nights) as stay_end,
            (onset = 'any_day', episode_start, episode_key) as precedence
        from phases
        where is_stay or onset = 'death'
        group by member, episode_key, episode_start, onset
    ),
    displaced as (
        select stays.episode_key
        from stays
        semi join stays as other on other.member = stays.member
            and other.precedence < stays.precedence
            and other.stay_start <= stays.stay_end and stays.stay_start <= other.stay_end
    ),
    kept_stays as (select * from stays anti join displaced using (episode_key)),
    repeated as (
        select
            member, pattern, episode_key, phase_key, phase_start, nights, over_days, visit_count,
            phases.is_stay, diagnosis_choices, oldest,
            coalesce(phases.referral_status, usual_status) as discharge_status,
            unnest(range(visit_count)) as visit
        from phases
        anti join displaced using (episode_key)
        join patterns using (pattern)
    ),
    dated as (
        select
            *,
            child_key(phase_key, visit) as visit_key,
            phase_start + (visit * over_days // visit_count)::integer as visit_start,
            visit_start + nights as visit_end,
            string_split(
                draw_from(phase_key, 'diagnoses', string_split(diagnosis_choices, '|')), ' '
            ) as reasons
        from repeated
    )
    select
        member, pattern, phase_key, visit_key, visit_start, visit_end, discharge_status,
        -- A chronic condition is left out when the visit has a code of its family (I10 and I11.0).
        if(
            is_stay or happens(phase_key, 'codes history', 30),
            reasons || [
                code for code in chronic_codes
                if code[:2] not in [reason[:2] for reason in reasons]
            ],
            reasons
        -- A stay also records the admission screening and, for adults, their regular medicines.
        ) || if(is_stay, ['Z11.52', 'Z20.822'] || if(age >= 18, ['Z79.899'], []), []) as diagnoses
    from dated
    anti join kept_stays on kept_stays.member = dated.member
        and kept_stays.episode_key != dated.episode_key
        and visit_start <= stay_end and stay_start <= visit_end
    join members using (member)
    where visit_end <= final_day and date_sub('year', birth_date, phase_start) <= oldest
"""

TABLES = {**tables.TABLES, "episodes": _EPISODES, "phases": _PHASES, "visits": _VISITS}
