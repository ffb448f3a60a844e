//! Line charts as SVG text.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// One line of a chart.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Its entry in the legend.
    pub label: String,
    /// Its (x, y) points, in order.
    pub points: Vec<(f64, f64)>,
    /// Curves with the same number have the same color.
    pub color: usize,
    /// Bounds are dashed, and measurements solid.
    pub dashed: bool,
}

/// A chart of regret.
#[derive(Clone, Debug)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// What the horizontal axis shows.
    pub x_label: &'static str,
    /// The lines.
    pub curves: Vec<Curve>,
}

/// The drawing failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot draw the chart: {0}")]
pub struct PlotError(String);

/// Colors that stay apart under the common kinds of color blindness.
const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

impl Chart {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> Result<String, PlotError> {
        render(|svg| self.draw(svg))
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let mut right = 1f64;
        let mut bottom = 0f64;
        let mut top = f64::MIN_POSITIVE;
        for &(x, y) in self.curves.iter().flat_map(|curve| &curve.points) {
            if !(x.abs() < 1e300 && y.abs() < 1e300) {
                return Err("a point is not finite, or is too large".into());
            }
            (right, bottom, top) = (right.max(x), bottom.min(y), top.max(y));
        }
        let area = SVGBackend::with_string(svg, (760, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, ("sans-serif", 20))
            .margin(22)
            .x_label_area_size(40)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..right, bottom..top + 0.25 * (top - bottom).max(1e-100))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 15))
            .x_label_formatter(&|x| format!("{x}"))
            .x_desc(self.x_label)
            .y_desc("regret")
            .draw()?;
        for curve in &self.curves {
            let (points, dashed) = (curve.points.clone(), curve.dashed);
            let style = COLORS[curve.color % COLORS.len()].stroke_width(2);
            let series = if dashed {
                chart.draw_series(DashedLineSeries::new(points, 6, 5, style))?
            } else {
                chart.draw_series(LineSeries::new(points, style))?
            };
            series.label(&curve.label).legend(move |(x, y)| {
                let gap = if dashed { 3 } else { 0 };
                EmptyElement::at((x, y))
                    + PathElement::new([(0, 0), (10 - gap, 0)], style)
                    + PathElement::new([(10 + gap, 0), (20, 0)], style)
            });
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15));
        legend.background_style(WHITE.mix(0.85)).draw()?;
        Ok(area.present()?)
    }
}

/// The course of a replay: each learner's regret above, and one learner's weights below.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The rounds at which it was measured, in order. Every list below has an entry for each.
    pub rounds: Vec<f64>,
    /// The learners.
    pub learners: Vec<Progress>,
    /// The heading of the weights.
    pub weights_title: String,
    /// Some components by name, with their weights from 0 to 1.
    pub weights: Vec<(String, Vec<f64>)>,
}

/// One learner in a [`Timeline`].
#[derive(Clone, Debug)]
pub struct Progress {
    /// Its entry in the legend.
    pub label: String,
    /// Its regret so far.
    pub regrets: Vec<f64>,
    /// Its bound on that regret, where it has one.
    pub bounds: Vec<Option<f64>>,
    /// What the legend calls that bound, such as "bound in expectation".
    pub bound_label: String,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

const FONT: (&str, u32) = ("sans-serif", 15);
/// In pixels: the room for the labels on the left, and the height of a line of the legend or weights.
const LABELS: i32 = 150;
const LINE: i32 = 24;
const LABEL_CHARACTERS: usize = 18;
/// A bound this many times the span of the regrets would flatten them, so it is only named.
const DWARFS: f64 = 3.0;

impl Timeline {
    /// The timeline as an SVG document.
    pub fn to_svg(&self) -> Result<String, PlotError> {
        self.to_svg_under("Regret against the best fixed choice so far")
    }

    /// The same with another `title` above the regrets.
    pub fn to_svg_under(&self, title: &str) -> Result<String, PlotError> {
        render(|svg| self.draw(svg, title))
    }

    fn draw(&self, svg: &mut String, title: &str) -> Drawn {
        let lines = |count: usize| LINE * count.min(1000) as i32;
        let upper = 340 + lines(self.learners.len());
        let height = upper + 90 + lines(self.weights.len());
        let area = SVGBackend::with_string(svg, (820, height as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let (regrets, weights) = area.split_vertically(upper);
        let rounds = span(self.rounds.iter().copied())?;
        heading(&regrets, title)?;
        self.draw_regrets(&regrets, rounds.clone())?;
        self.draw_weights(&weights, rounds)?;
        Ok(area.present()?)
    }

    fn draw_regrets(&self, area: &Area<'_>, rounds: Range<f64>) -> Drawn {
        let regrets = || self.learners.iter().flat_map(|each| each.regrets.iter().copied());
        let measured = span(regrets().chain([0.0]))?;
        let fits = |bound: &f64| *bound <= DWARFS * (measured.end - measured.start);
        let last_bound = |learner: &Progress| learner.bounds.last().copied().flatten();
        let shown_bounds = self.learners.iter().filter_map(last_bound).filter(fits);
        let shown = span(regrets().chain([0.0]).chain(shown_bounds))?;
        let padding = 0.04 * (shown.end - shown.start);

        let mut chart = ChartBuilder::on(area)
            .margin_top(48 + LINE * self.learners.len().min(1000) as i32)
            .margin_right(40)
            .x_label_area_size(30)
            .y_label_area_size(LABELS)
            .build_cartesian_2d(rounds, shown.start - padding..shown.end + padding)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style(FONT).y_labels(7);
        mesh.x_labels(8).x_label_formatter(&whole).y_label_formatter(&short).draw()?;

        for (learner, line) in self.learners.iter().zip(0..1000) {
            let color = COLORS[line as usize % COLORS.len()];
            let rounds = self.rounds.iter().copied();
            let points = rounds.clone().zip(learner.regrets.iter().copied());
            chart.draw_series(LineSeries::new(points, color.stroke_width(2)))?;
            let bound = match last_bound(learner) {
                Some(bound) if fits(&bound) => {
                    let points = rounds.zip(&learner.bounds).filter_map(|(x, y)| Some((x, (*y)?)));
                    chart.draw_series(DashedLineSeries::new(points, 6, 5, color.into()))?;
                    format!("{} {} (dashed)", learner.bound_label, short(&bound))
                }
                Some(bound) => {
                    format!("{} {} (above the chart)", learner.bound_label, short(&bound))
                }
                None => "no bound".into(),
            };
            let regret = learner.regrets.last().map(short).unwrap_or_default();
            let y = 52 + LINE * line;
            area.draw(&PathElement::new([(LABELS, y), (LABELS + 22, y)], color.stroke_width(3)))?;
            let entry = format!("{}: regret {regret}, {bound}", learner.label);
            area.draw_text(&entry, &anchored(HPos::Left), (LABELS + 30, y))?;
        }
        Ok(())
    }

    /// Each component has a strip of its own, since lines between 0 and 1 would hide each other.
    fn draw_weights(&self, area: &Area<'_>, rounds: Range<f64>) -> Drawn {
        heading(area, &self.weights_title)?;
        let strips = self.weights.len().max(1) as f64;
        let mut chart = ChartBuilder::on(area)
            .margin_top(40)
            .margin_left(LABELS)
            .margin_right(40)
            .x_label_area_size(50)
            .build_cartesian_2d(rounds.clone(), 0.0..strips)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh().label_style(FONT).x_labels(8).x_label_formatter(&whole);
        mesh.x_desc("round").draw()?;

        for ((name, weights), strip) in self.weights.iter().zip(0..1000) {
            let floor = strips - 1.0 - f64::from(strip);
            let level = |weight: f64| floor + 0.85 * weight.clamp(0.0, 1.0);
            let corners = [(rounds.start, level(1.0)), (rounds.end, floor)];
            chart.draw_series([Rectangle::new(corners, RGBColor(238, 238, 238).filled())])?;
            let outline = self.rounds.iter().zip(weights).map(|(&x, &weight)| (x, level(weight)));
            let outline: Vec<_> =
                outline.chain([(rounds.end, floor), (rounds.start, floor)]).collect();
            chart.draw_series([Polygon::new(outline, COLORS[0].filled())])?;
            let mut label: String = name.chars().take(LABEL_CHARACTERS).collect();
            label.extend((label.len() < name.len()).then_some('…'));
            area.draw_text(&label, &anchored(HPos::Right), (LABELS - 8, 54 + LINE * strip))?;
        }
        Ok(())
    }
}

fn render(draw: impl FnOnce(&mut String) -> Drawn) -> Result<String, PlotError> {
    let mut svg = String::new();
    draw(&mut svg).map_err(|error| PlotError(error.to_string()))?;
    Ok(svg)
}

fn heading(area: &Area<'_>, text: &str) -> Drawn {
    Ok(area.draw_text(text, &("sans-serif", 19).into(), (LABELS, 14))?)
}

fn anchored(side: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(side, VPos::Center))
}

/// The least range, never empty, that holds the values.
fn span(values: impl Iterator<Item = f64>) -> Result<Range<f64>, &'static str> {
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    for value in values {
        if value.is_nan() || value.abs() > 1e300 {
            return Err("a point is not finite, or is too large");
        }
        (low, high) = (low.min(value), high.max(value));
    }
    if low > high {
        return Err("there are no points");
    }
    Ok(low..if high - low > 1e-100 { high } else { low + low.abs().max(1.0) })
}

/// A label for whole rounds only.
fn whole(round: &f64) -> String {
    if (round - round.round()).abs() < 1e-6 { format!("{round:.0}") } else { String::new() }
}

/// A number to four digits.
fn short(value: &f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(*value);
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}
