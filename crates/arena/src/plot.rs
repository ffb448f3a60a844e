//! Line charts as SVG text.

use plotters::prelude::*;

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
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| PlotError(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let (mut right, mut bottom, mut top) = (1f64, 0f64, f64::MIN_POSITIVE);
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
