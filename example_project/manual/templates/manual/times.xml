<?xml version="1.0" encoding="UTF-8"?>
<office:document-content office:version="1.2"
    xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
    xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0">
  <office:body><office:spreadsheet>
    <table:table table:name="Steeping times">
      <table:table-column table:number-columns-repeated="2"/>
      {% for row in rows %}
      <table:table-row>
        {% for cell in row %}<table:table-cell office:value-type="string"><text:p>{{ cell }}</text:p></table:table-cell>{% endfor %}
      </table:table-row>
      {% endfor %}
    </table:table>
  </office:spreadsheet></office:body>
</office:document-content>
